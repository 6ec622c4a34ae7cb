import { onTestFinished } from 'vitest';
import { climb } from '@/lib/stop/ladder';
import { fetchOptions } from '@/lib/transport/route';
import { Server } from '@/lib/transport/server';
import { orderFor } from '@/lib/watch/view';

const plainFetch = (request, signal) => fetch(request.url, fetchOptions(request, signal));

/** The order that Force stop would give on a snapshot. */
export const stopOrder = (session) => orderFor('stop', session, session.actors[0]);

/**
 * A backend's API half on a real `Server`, as a watcher would hold it. `sent` lists its requests,
 * and `fault(request)` may answer one in the server's place.
 */
export async function connect(api, { origin, route = plainFetch }, fault) {
  const lifetime = new AbortController();
  onTestFinished(() => lifetime.abort());
  const direct = async (request, signal) => {
    link.sent.push(request);
    return link.fault?.(request) ?? route(request, signal);
  };

  const link = {
    fault,
    sent: [],
    updates: [],
    commands: () => link.sent.filter(({ method }) => method !== 'GET'),
    read: async (id) => (await connection.read([id], [id])).find((session) => session.id === id),
    readAll: (wanted, shown = wanted) => connection.read(wanted, shown),
    readFresh: (id) => connection.readFresh(id),

    /** `patienceMs` shortens the wait after each step, for a stop that is known to be in vain. */
    stop(order, patienceMs = Number.POSITIVE_INFINITY) {
      function plan(session) {
        const made = connection.plan(order, session, { stopIgnored: false, handBack() {} });
        for (const step of made.steps) step.verifyMs &&= Math.min(step.verifyMs, patienceMs);
        return made;
      }
      const read = () => connection.readFresh(order.sessionId);
      return climb({ order, startedAt: Date.now(), steps: [] }, { read, plan, save() {} });
    },
  };
  const connection = await api.connect({
    server: new Server(origin, { direct, relay: direct }),
    signal: lifetime.signal,
    update: (sessions) => link.updates.push(...sessions),
    readSoon() {},
  });
  return link;
}
