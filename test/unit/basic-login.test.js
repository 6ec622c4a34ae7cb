import '../setup/worker-globals.js';
import { expect, onTestFinished, test, vi } from 'vitest';
import { apis } from '@/lib/backends/apis';
import { Server } from '@/lib/transport/server';
import { ServerError, troubleOf } from '@/lib/transport/trouble';

vi.stubEnv('FIREFOX', true);

test.for([
  ['pi-web', 'Proxy', 'needs-tab'],
  ['pentagi', 'Proxy', 'needs-tab'],
  ['opencode', 'Secure Area', 'needs-tab'],
  ['pi-web', 'Pi Web', 'signed-out'],
])('in Firefox with no tab, %s challenged by "%s" is %s', async ([backend, realm, cause]) => {
  const headers = { 'www-authenticate': `Basic realm="${realm}", charset="UTF-8"` };
  const server = new Server('http://localhost:1', {
    direct: async () => new Response('', { status: 401, headers }),
    relay: () => Promise.reject(new ServerError({ cause: 'needs-tab' })),
  });
  const lifetime = new AbortController();
  onTestFinished(() => lifetime.abort());
  const connection = apis.get(backend).connect({ server, signal: lifetime.signal });
  expect(await connection.read([]).catch(troubleOf)).toMatchObject({ cause });
});
