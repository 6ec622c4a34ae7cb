import { ContentScriptContext } from 'wxt/utils/content-script-context';
import { ensureMessages } from '@/lib/platform/i18n';
import { sendMessage } from '@/lib/platform/messages';
import type { CreatePage } from './backend';
import { drawBadges } from './draw-badges';
import { drawOverlay } from './draw-overlay';
import { followComposer } from './follow-composer';
import { handBack } from './hand-back';
import { keepDraft } from './keep-draft';
import { freeRoom } from './make-room';
import { onPageChange } from './on-page-change';
import { PageState } from './page-state';
import { refreshStale } from './refresh-stale';
import { reportPresence } from './report-presence';
import { serveRelay } from './serve-relay';
import { overlayTag } from './shadow-host';

/** All that Unstick does in an app's page, around one backend's knowledge of that page. */
export async function startOverlay(backend: string, createPage: CreatePage) {
  // Retires an earlier copy of this script.
  const context = new ContentScriptContext('overlay');
  const { signal } = context;
  // Firefox ends the scripts of an updated extension with no chance to clean up.
  for (const left of document.querySelectorAll(`${overlayTag}, unstick-badge`)) left.remove();
  freeRoom();

  await ensureMessages(() => sendMessage('getMessages'));
  const page = await createPage(signal);
  if (signal.aborted) return;

  const state = new PageState(page);
  onPageChange(() => state.look(), signal);
  serveRelay(signal);
  for (const dispose of [
    drawOverlay(state),
    followComposer(state),
    drawBadges(state),
    refreshStale(state),
    handBack(state, signal),
    reportPresence(state, backend, signal, () => context.abort()),
  ]) {
    context.onInvalidated(dispose);
  }
  keepDraft(state, signal);
}
