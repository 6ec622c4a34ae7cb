import { autoUpdate } from '@floating-ui/dom';
import { effect } from '@preact/signals';
import type { PageState } from './page-state';

/**
 * Keeps the overlay's anchor on the composer. The next look at the page would be too late: until
 * then the pill would lie on the app's Stop, and take the click that was meant for it.
 */
export function followComposer(state: PageState) {
  return effect(() => {
    if (state.sessionId.value === undefined) return;
    const { value: composer } = state.composer;
    if (composer) return autoUpdate(composer, null, () => state.findComposer());
    const arrivals = new MutationObserver(() => state.findComposer());
    arrivals.observe(document.documentElement, { subtree: true, childList: true });
    return () => arrivals.disconnect();
  });
}
