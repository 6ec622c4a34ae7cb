import { effect } from '@preact/signals';
import type { PageState } from './page-state';
import { ancestry } from './stacking';

/**
 * Keeps the overlay's anchor on the composer. The next look at the page would be too late: until
 * then the pill would lie on the app's Stop, and take the click that was meant for it.
 */
export function followComposer(state: PageState) {
  const find = () => state.findComposer();
  return effect(() => {
    if (state.sessionId.value === undefined) return;
    const { value: composer } = state.composer;
    const [changes, sizes] = [new MutationObserver(find), new ResizeObserver(find)];
    const listening = new AbortController();
    if (composer) {
      // A composer is moved only by what holds it, and by what stands beside that.
      for (const holder of ancestry(composer).slice(1)) {
        changes.observe(holder, { childList: true, attributeFilter: ['class', 'style'] });
        for (const child of holder.children) sizes.observe(child);
      }
    } else changes.observe(document.documentElement, { subtree: true, childList: true });
    for (const type of ['scroll', 'transitionend', 'animationend']) {
      addEventListener(
        type,
        ({ target }) => target instanceof Node && target.contains(composer) && find(),
        { capture: true, signal: listening.signal },
      );
    }
    return () => {
      changes.disconnect();
      sizes.disconnect();
      listening.abort();
    };
  });
}
