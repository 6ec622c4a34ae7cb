import { isQuestion } from '@/lib/model/last-words';
import { findActor } from '@/lib/model/snapshot';
import { second } from '@/lib/model/time';
import { runningActors, type SessionView } from '@/lib/model/views';
import { changeFinished, type FinishedRun, isOf } from '@/lib/storage/finished';
import type { Watcher } from '@/lib/watch/watcher';
import type { Observer } from '../registry';

/** An older end has been listed already, perhaps by an earlier worker, and may have been dismissed. */
const freshMs = 30 * second;

/** What the list should have for a session: its run, or nothing. Undefined leaves the list as it is. */
function entryFor(watcher: Watcher, session: SessionView): FinishedRun | 'none' | undefined {
  const {
    id: sessionId,
    path,
    title,
    project,
    deeds,
    finishedRun,
    failedRun,
    continueOffer,
  } = session;
  const hasMovedOn = runningActors(session).length > 0 || failedRun || continueOffer;
  if (hasMovedOn || watcher.tabs.isLookingAt(sessionId)) return 'none';
  if (!finishedRun) return undefined;
  const { lastWords, taskTotals: totals } = findActor(session, finishedRun.actorId) ?? {};
  const server = { ...watcher.id, key: watcher.key, appName: watcher.appName };
  const words = lastWords && { lastWords, isQuestion: isQuestion(lastWords) };
  return { server, sessionId, path, title, project, deeds, totals, at: finishedRun.at, ...words };
}

/** Lists the runs that finish while the user isn't looking, until they are opened. */
export function listFinished(): Observer {
  /** By watcher and session, what was last done, so that only a change costs a read of the list. */
  const applied = new WeakMap<Watcher, Map<string, { json: string; endedAt?: number }>>();
  return {
    changed(watcher) {
      const [before, now] = [applied.get(watcher), new Map()];
      applied.set(watcher, now);
      for (const session of watcher.sessions.views()) {
        const [entry, last] = [entryFor(watcher, session), before?.get(session.id)];
        const [json, endedAt] = [JSON.stringify(entry), session.finishedRun?.at ?? last?.endedAt];
        now.set(session.id, { json, endedAt });
        if (!entry || json === last?.json) continue;
        const isOwn = isOf(watcher.key, session.id);
        void changeFinished((runs) => {
          const others = runs.filter((run) => !isOwn(run));
          if (entry === 'none') return others;
          if (entry.at !== last?.endedAt && Date.now() - entry.at < freshMs)
            return [entry, ...others];
          // Its last words may be read a moment after its end.
          return runs.map((run) =>
            isOwn(run) && run.at === entry.at ? { ...run, ...entry } : run,
          );
        });
      }
    },
  };
}
