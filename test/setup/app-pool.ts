import { once } from 'node:events';
import { connect, createServer } from 'node:net';
import { json } from 'node:stream/consumers';
import { serve } from '../rig/loopback.ts';

// Keeps the real apps running from one test file to the next. An app starts when a file first
// borrows it (see `borrowApp`), and all end with the run.

const rigs = import.meta.glob('../rig/*/server.ts');

/** An app reads its model's address once, but each file brings a model of its own. */
async function startForwarder(portOf) {
  const server = createServer((client) => {
    const model = connect(portOf(), '127.0.0.1');
    client.pipe(model).pipe(client);
    client.on('error', () => {}).on('close', () => model.destroy());
    model.on('error', () => {}).on('close', () => client.end());
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return server;
}

export default async function setUp(project) {
  const slots = new Map();
  let lastId = 0;

  async function add(kind, app, options, modelPort) {
    const slot = { id: ++lastId, kind, modelPort, isLent: true };
    const { launch } = await rigs[`../rig/${app}/server.ts`]();
    slot.forwarder = (await startForwarder(() => slot.modelPort)).unref();
    const baseUrl = `http://127.0.0.1:${slot.forwarder.address().port}/v1`;
    slot.server = await launch({ baseUrl }, options);
    slots.set(slot.id, slot);
    return slot;
  }

  const calls = {
    async borrow({ app, options, modelPort }) {
      const kind = JSON.stringify([app, options]);
      const free = [...slots.values()].find((slot) => slot.kind === kind && !slot.isLent);
      const slot = free ?? (await add(kind, app, options, modelPort));
      Object.assign(slot, { modelPort, isLent: true });
      return { id: slot.id, server: slot.server };
    },
    giveBack({ id }) {
      slots.get(id).isLent = false;
    },
    kill: ({ id }) => slots.get(id).server.kill(),
    endBelow: ({ id, text }) => slots.get(id).server.endBelow(text),
    start: ({ id }) => slots.get(id).server.start(),
    async discard({ id }) {
      const { server, forwarder } = slots.get(id);
      slots.delete(id);
      await server.close();
      forwarder.close();
    },
  };

  const pool = await serve(async (request, response) => {
    try {
      const result = await calls[request.url.slice(1)](await json(request));
      response.end(JSON.stringify(result ?? null));
    } catch (error) {
      response.writeHead(500).end(error.stack);
    }
  });
  project.provide('appPool', pool.origin);

  return async () => {
    await Promise.all([...slots.values()].map(calls.discard));
    await pool.close();
  };
}
