import { onTestFinished } from 'vitest';
import { requestFor } from '@/lib/model/views';
import { until } from '../rig/until.ts';
import { createWatcher, plainFetch } from './watcher.ts';

/** What Force stop would ask for on a snapshot. */
export const stopRequest = (session) => requestFor('stop', session, session.actors[0]);

/** The backend, with its updates noted, no poll of its own asking, and shorter waits after steps. */
const observed = (backend, link) => ({
  async connect(host) {
    const update = (snapshots, kind) =>
      host.update(async () => {
        const sessions = await snapshots();
        link.updates.push(...sessions);
        return sessions;
      }, kind);
    const connection = await backend.connect({ ...host, update, pollSoon() {} });
    for (const [action, planner] of Object.entries(connection.plans)) {
      connection.plans[action] = (context) => {
        const plan = planner(context);
        for (const step of plan.steps) step.verifyMs &&= Math.min(step.verifyMs, link.maxVerifyMs);
        return plan;
      };
    }
    return connection;
  },
});

/**
 * A backend under the real watcher, which reads only when the test does. `sent` lists its requests,
 * and `fault(request)` may answer one in the server's place.
 */
export async function connect(backend, { origin, route = plainFetch, profile }, fault) {
  const lifetime = new AbortController();
  onTestFinished(() => lifetime.abort());
  const direct = async (request, signal) => {
    link.sent.push(request);
    return link.fault?.(request) ?? route(request, signal);
  };
  const receipts = [];
  const publish = async () => {
    receipts.push(...watcher.takeNews().flatMap(({ receipt }) => receipt ?? []));
  };

  async function readAll(wanted, shown = wanted) {
    const startedAt = Date.now();
    const sessions = await connection.poll(wanted, shown);
    watcher.sessions.takePoll(sessions, wanted, startedAt);
    return sessions;
  }

  async function act(sessionId, event) {
    const startedAt = Date.now();
    watcher.sessions.dispatch(sessionId, event);
    if (!watcher.sessions.state(sessionId).journal) throw new Error('The action was not begun');
    const isOwn = (it) => it.request.sessionId === sessionId && it.startedAt >= startedAt;
    return until('the action ends', () => receipts.find(isOwn), { timeoutMs: 120_000, everyMs: 5 });
  }

  const link = {
    fault,
    sent: [],
    updates: [],
    keptPrompts: [],
    commands: () => link.sent.filter(({ method }) => method !== 'GET'),
    read: async (id) => (await readAll([id])).find((session) => session.id === id),
    readAll,
    readFresh: (id) => connection.read(id),
    inspect: (id) => connection.inspect?.(id) ?? connection.read(id),

    /**
     * Gives the action's receipt. `maxVerifyMs` shortens the wait after each step, for a stop that
     * is known to be in vain. If it asks about one of `agreedSteps`, the user agrees.
     */
    async stop(request, maxVerifyMs = Number.POSITIVE_INFINITY, agreedSteps = []) {
      link.maxVerifyMs = maxVerifyMs;
      let receipt = await act(request.sessionId, { type: 'request', request });
      while (agreedSteps.includes(receipt.consent?.stepId)) {
        receipt = await act(request.sessionId, { type: 'consent', stepId: receipt.consent.stepId });
      }
      return receipt;
    },
  };
  const options = { kept: link.keptPrompts, publish, profile };
  const watcher = createWatcher(observed(backend, link), origin, direct, lifetime.signal, options);
  // Or its own polls and inspections would be counted among a test's requests.
  Object.assign(watcher.poller, { pollNow() {} });
  Object.assign(watcher.inspector, { schedule() {} });
  const connection = await watcher.connection();
  return Object.assign(link, { connection });
}
