import { effect } from '@preact/signals';
import { render } from 'preact';
import { guardDoubleClicks } from '@/components/common/double-click';
import { Overlay } from '@/components/overlay/overlay';
import { t } from '@/lib/platform/i18n';
import type { PageState } from './page-state';
import { setData, shadowHost } from './shadow-host';

const sheets = import.meta.glob<string>(
  ['@/components/common/controls.css', '@/components/overlay/*.css'],
  { query: '?inline', import: 'default', eager: true },
);

/** The page's one `<unstick-overlay>`, which is there whenever a session is open. */
export function drawOverlay(state: PageState) {
  const { host, container } = shadowHost(
    'unstick-overlay',
    [...Object.values(sheets), state.page.styles].join(''),
  );
  container.lang = t('language');
  const listeners = new AbortController();
  guardDoubleClicks({ host, signal: listeners.signal });
  // Apps take keys such as Escape, pressed anywhere, for commands of their own.
  for (const type of ['keydown', 'keyup', 'keypress']) {
    host.addEventListener(type, (event) => event.stopPropagation());
  }

  const dispose = effect(() => {
    state.looks.value;
    const { value: server } = state.server;
    if (!server || state.sessionId.value === undefined) return host.remove();
    setData(host, { state: state.session.value?.state ?? (server.failure ? 'offline' : 'idle') });
    setData(container, { theme: state.isDark.value ? 'dark' : 'light' });
    if (!host.isConnected) document.body.append(host);
  });
  render(<Overlay state={state} />, container);

  return {
    host,
    dispose() {
      dispose();
      listeners.abort();
      render(null, container);
      host.remove();
    },
  };
}
