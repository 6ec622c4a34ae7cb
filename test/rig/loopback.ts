import { once } from 'node:events';
import { createServer } from 'node:http';

/** Serves `handler` on a loopback port. `close` also cuts requests that were left hanging. */
export async function serve(handler, port = 0) {
  const server = createServer(handler).listen(port, '127.0.0.1');
  await once(server, 'listening');
  return {
    port: server.address().port,
    origin: `http://127.0.0.1:${server.address().port}`,
    async close() {
      server.close();
      server.closeAllConnections();
      await once(server, 'close');
    },
  };
}

export async function freePort() {
  const server = await serve(() => {});
  await server.close();
  return server.port;
}
