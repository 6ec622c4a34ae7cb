import '../setup/worker-globals.ts';
import { expect, onTestFinished, test, vi } from 'vitest';
import { apis } from '@/lib/backends/apis';
import { Server } from '@/lib/transport/server';
import { ServerError, troubleOf } from '@/lib/transport/trouble';

vi.stubEnv('FIREFOX', true);

test.for([
  ['pi-web', 'Basic realm="Proxy"', 'needs-tab'],
  ['pentagi', 'Negotiate, basic realm="Proxy"', 'needs-tab'],
  ['opencode', 'Basic realm="Secure Area"', 'needs-tab'],
  ['pi-web', 'Basic realm="Pi Web", charset="UTF-8"', 'signed-out'],
  ['pi-web', 'Bearer realm="basic"', 'signed-out'],
  ['pentagi', '', 'signed-out'],
])('in Firefox with no tab, %s challenged by `%s` is %s', async ([backend, challenge, cause]) => {
  const headers = { 'www-authenticate': challenge };
  const server = new Server('http://localhost:1', {
    direct: async () => new Response('', { status: 401, headers }),
    relay: () => Promise.reject(new ServerError({ cause: 'needs-tab' })),
  });
  const lifetime = new AbortController();
  onTestFinished(() => lifetime.abort());
  const connection = apis.get(backend).connect({ server, signal: lifetime.signal });
  expect(await connection.read([]).catch(troubleOf)).toMatchObject({ cause });
});
