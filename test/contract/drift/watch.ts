import { createWatcher } from '../watcher.ts';

/** Polls come faster than in use, so that a recording takes only seconds. */
export const pollMs = 2000;

/**
 * A watcher with each of `ids` open in a tab. `onState(id, state, failure)` hears of every change. A
 * session that a poll leaves out is `absent`, which the user sees as idle.
 */
export async function watch(scene, route, signal, onState = () => {}) {
  const { backend, origin, ids, stuckMs, profile } = scene;
  const rules = stuckMs && { thresholdsFor: () => ({ slowMs: stuckMs, stuckMs }) };
  const firstPoll = Promise.withResolvers();
  signal.addEventListener('abort', firstPoll.resolve);

  async function publish() {
    const { polledAt, failure, sessions } = watcher.view();
    if (signal.aborted || !(polledAt ?? failure)) return;
    firstPoll.resolve();
    for (const id of ids) {
      const view = sessions.find((session) => session.id === id);
      onState(id, view?.state ?? (failure ? 'offline' : 'absent'), view?.failure ?? failure);
    }
  }

  const watcher = createWatcher(backend, origin, route, signal, {
    pollMs,
    rules,
    profile,
    publish,
  });
  for (const [tabId, sessionId] of ids.entries()) {
    watcher.noteTab(tabId, { sessionId, otherSessionIds: [], isVisible: true });
  }
  await firstPoll.promise;
  return watcher;
}
