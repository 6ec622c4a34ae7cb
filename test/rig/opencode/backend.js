import { onTestFinished } from 'vitest';
import api from '@/lib/backends/opencode/api';
import { climb } from '@/lib/stop/ladder';
import { fetchOptions } from '@/lib/transport/route';
import { Server } from '@/lib/transport/server';
import { orderFor } from '@/lib/watch/view';

/** The backend's API half with no browser. `tamper` may answer a request in the server's place. */
export function connect(origin, tamper) {
  const requests = [];
  const updates = [];
  const lifetime = new AbortController();
  onTestFinished(() => lifetime.abort());

  async function route(request, signal) {
    const url = new URL(request.url);
    requests.push(`${request.method} ${url.pathname}`);
    return tamper?.(url) ?? fetch(url, fetchOptions(request, signal));
  }
  const connection = api.connect({
    server: new Server(origin, { relay: route }),
    signal: lifetime.signal,
    update: (sessions) => updates.push(...sessions),
    readSoon() {},
  });

  const session = async (id) => (await connection.read([id])).find((found) => found.id === id);
  return {
    requests,
    read: (wanted) => connection.read(wanted),
    actor: async (id) => (await session(id)).actors[0],
    /** Each report on a session that came unasked. */
    told: (id) => updates.filter((update) => update.id === id).map(({ actors }) => actors[0]),
    commands: () => requests.filter((request) => !request.startsWith('GET')),

    order(action, actor, details) {
      const order = { ...orderFor(action, actor, actor), ...details };
      return climb(
        { order, startedAt: Date.now(), steps: [] },
        {
          read: () => connection.readFresh(actor.id),
          plan: (fresh) => connection.plan(order, fresh),
          async save() {},
        },
      );
    },
  };
}
