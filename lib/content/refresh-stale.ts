import { effect } from '@preact/signals';
import type { State } from '@/lib/model/states';
import { second } from '@/lib/model/time';
import { runningActors } from '@/lib/model/views';
import { requestPoll } from '@/lib/platform/commands';
import type { PageState } from './page-state';

/** A page shows a run a moment before its server does. */
const headStartMs = 1.5 * second;
const giveUpMs = 5 * second;
/** In these states the page may be right to look busy, though nothing is known to run. */
const unsettled: State[] = ['offline', 'never-started', 'interrupted'];

/** When the page shows a run that the server has ended, has it look again. Nothing is aborted. */
export function refreshStale(state: PageState) {
  let busy: { sessionId?: string; since: number; wasConfirmed: boolean } | undefined;
  let firstRefreshAt: number | undefined;

  return effect(() => {
    const { value: sessionId } = state.sessionId;
    const { value: server } = state.server;
    const { value: session } = state.session;
    if (!state.isBusy.value || busy?.sessionId !== sessionId) busy = undefined;
    if (state.isBusy.value) busy ??= { sessionId, since: Date.now(), wasConfirmed: false };

    const isKnown = server && session && !server.failure && !unsettled.includes(session.state);
    const isRunning = session && runningActors(session).length > 0;
    if (busy && isRunning) busy.wasConfirmed = true;
    if (!busy || !isKnown || isRunning) {
      firstRefreshAt = undefined;
      state.isStale.value = false;
      return;
    }

    const polledAt = server.polledAt ?? 0;
    if (!busy.wasConfirmed && polledAt < busy.since + headStartMs) {
      const timer = setTimeout(requestPoll, busy.since + headStartMs - Date.now(), server.key);
      return () => clearTimeout(timer);
    }
    firstRefreshAt ??= Date.now() + (state.page.refreshAfterMs ?? 0);
    state.isStale.value = polledAt - firstRefreshAt > giveUpMs;
    const leftMs = firstRefreshAt - Date.now();
    const timer = setTimeout(() => state.page.refresh?.(), leftMs);
    return () => clearTimeout(timer);
  });
}
