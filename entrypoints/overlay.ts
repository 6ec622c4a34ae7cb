import { ContentScriptContext } from 'wxt/utils/content-script-context';
import { defineUnlistedScript } from 'wxt/utils/define-unlisted-script';
import { detectAll } from '@/lib/backends/detect-all';
import { pages } from '@/lib/backends/pages';
import { ensureMessages } from '@/lib/i18n';
import { sendMessage } from '@/lib/messages';
import { drawBadges } from '@/lib/page/draw-badges';
import { drawOverlay } from '@/lib/page/draw-overlay';
import { followComposer } from '@/lib/page/follow-composer';
import { handBack } from '@/lib/page/hand-back';
import { noticeStop } from '@/lib/page/notice-stop';
import { onPageChange } from '@/lib/page/on-page-change';
import { PageState } from '@/lib/page/page-state';
import { refreshStale } from '@/lib/page/refresh-stale';
import { reportPresence } from '@/lib/page/report-presence';
import { serveRelay } from '@/lib/transport/relay-tab';

export default defineUnlistedScript(async () => {
  // Retires an earlier copy of this script.
  const context = new ContentScriptContext('overlay');
  const { signal } = context;
  // Firefox ends the scripts of an updated extension with no chance to clean up.
  for (const left of document.querySelectorAll('unstick-overlay, unstick-badge')) left.remove();

  await ensureMessages(() => sendMessage('lendMessages'));
  const backend = await sendMessage('chooseBackend', await detectAll());
  const page = backend && (await pages.get(backend)?.(signal));
  if (!page || signal.aborted) return;

  const state = new PageState(page);
  onPageChange(() => state.look(), signal);
  serveRelay(signal);
  const overlay = drawOverlay(state);
  noticeStop(state, overlay.host, signal);
  for (const dispose of [
    overlay.dispose,
    followComposer(state),
    drawBadges(state),
    refreshStale(state),
    handBack(state),
    reportPresence(state, backend, signal, () => context.abort()),
  ]) {
    context.onInvalidated(dispose);
  }
});
