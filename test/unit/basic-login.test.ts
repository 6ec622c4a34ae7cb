import * as v from 'valibot';
import { expect, test, vi } from 'vitest';
import { metas } from '@/lib/backends/meta';
import { failureOf, ServerError } from '@/lib/model/failure';
import { HttpClient } from '@/lib/watch/http/http-client';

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
  const server = new HttpClient('http://localhost:1', {
    direct: async () => new Response('', { status: 401, headers }),
    relay: () => Promise.reject(new ServerError({ cause: 'needs-tab' })),
  });
  server.expectBasicLogin(metas.get(backend).auth);
  expect(await server.request('/', v.unknown()).catch(failureOf)).toMatchObject({ cause });
});
