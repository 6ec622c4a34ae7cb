import { failureOf } from '@/lib/model/failure';
import { storedSettings } from '@/lib/storage/settings';
import { thresholdsOn } from '@/lib/storage/thresholds';
import { HttpClient } from '@/lib/watch/http/http-client';
import { Inspector } from '@/lib/watch/inspector';
import { Poller } from '@/lib/watch/poller';
import { SessionStore } from '@/lib/watch/session-store';
import { throttleUpdates } from '@/lib/watch/throttle-updates';

/** Polls come faster than in use, so that a recording takes only seconds. */
export const pollMs = 2000;

/**
 * The judging part of a watcher, with each of `ids` open in a tab. `onState(id, state, failure)`
 * hears of every change. A session that a poll leaves out is `absent`, which the user sees as idle.
 */
export async function watch({ backend, origin, ids, stuckMs }, route, signal, onState = () => {}) {
  let hasPolled = false;
  let outage;
  const thresholdsFor = stuckMs
    ? () => ({ slowMs: stuckMs, stuckMs })
    : thresholdsOn(storedSettings.fallback, origin);
  const store = new SessionStore({
    rules: () => ({ thresholdsFor }),
    onChange: () => queueMicrotask(report),
  });
  const poller = new Poller(poll, signal);
  const inspector = new Inspector(store, inspect, signal);
  const connection = await backend.connect({
    http: new HttpClient(origin, { direct: route, relay: route }, signal),
    signal,
    pollSoon: () => poller.pollSoon(),
    update: throttleUpdates(
      (sessions) => outage || sessions.map((session) => store.applySnapshot(session)),
      () => poller.pollSoon(),
      signal,
    ),
    tabs: () => [],
    async saveState() {},
  });

  function report() {
    if (signal.aborted || !hasPolled) return;
    inspector.schedule();
    for (const id of ids) {
      const view = store.view(id);
      onState(id, view?.state ?? (outage ? 'offline' : 'absent'), view?.failure ?? outage);
    }
  }

  async function poll() {
    const startedAt = Date.now();
    try {
      store.applyPoll(await connection.poll(ids, ids), startedAt);
      outage = undefined;
    } catch (error) {
      outage = failureOf(error);
      store.markOffline(outage);
    }
    hasPolled = true;
    report();
    return outage;
  }

  async function inspect(id) {
    const startedAt = Date.now();
    const session = await (connection.inspect?.(id) ?? connection.read(id));
    store.applySnapshot(session, { startedAt, isInspection: true });
  }

  const timer = setInterval(() => poller.pollNow(), pollMs);
  signal.addEventListener('abort', () => clearInterval(timer));
  await poll();
  return { inspect };
}
