import { effect } from '@preact/signals';
import { render } from 'preact';
import { guardStrayClicks } from '@/components/common/stray-clicks';
import { reasonOf } from '@/components/common/wording';
import { holdHoveredControl } from '@/components/overlay/hold-still';
import { Overlay } from '@/components/overlay/overlay';
import { t } from '@/lib/platform/i18n';
import { findDraftField } from './draft';
import { keepFocus } from './keep-focus';
import type { PageState } from './page-state';
import { placeOverlay } from './place-overlay';
import { overlayTag, setData, shadowHost } from './shadow-host';

const sheets = import.meta.glob<string>(
  ['@/components/common/controls.css', '@/components/overlay/*.css'],
  { query: '?inline', import: 'default', eager: true },
);

/** The page's one `<unstick-overlay>`, which is there whenever a session is open. */
export function drawOverlay(state: PageState) {
  const overlay = shadowHost(overlayTag, [...Object.values(sheets), state.page.styles].join(''));
  const { host, container } = overlay;
  container.lang = t('language');

  const lifetime = new AbortController();
  const { signal } = lifetime;
  const focusSuccessor = () =>
    container.querySelector<HTMLElement>('.toggle') ?? findDraftField(state.page);
  guardStrayClicks({ host, signal });
  holdHoveredControl(container, signal);
  keepFocus(container, focusSuccessor, signal);
  // A click on one of our buttons leaves the cursor in the composer, for what is typed next.
  container.addEventListener('mousedown', (event) => {
    const isOnButton = event.target instanceof Element && event.target.closest('button:not(.grip)');
    if (isOnButton && findDraftField(state.page)?.matches(':focus')) event.preventDefault();
  });
  // Apps take keys that are pressed anywhere for commands of their own.
  for (const type of ['keydown', 'keyup', 'keypress']) {
    host.addEventListener(type, (event) => event.stopPropagation());
  }

  const stopLabelling = effect(() => {
    const { value: session } = state.session;
    setData(host, {
      state: session?.state ?? (state.server.value?.failure ? 'offline' : 'idle'),
      reason: session && reasonOf(session),
    });
    setData(container, { theme: state.isDark.value ? 'dark' : 'light' });
  });
  render(<Overlay state={state} host={host} />, container);
  placeOverlay(state, overlay, signal);

  return () => {
    stopLabelling();
    lifetime.abort();
    render(null, container);
    host.remove();
  };
}
