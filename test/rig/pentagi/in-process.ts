import * as backend from '@/lib/backends/pentagi/background';
import { HttpClient } from '@/lib/watch/http/http-client';
import { createApi } from './api.ts';
import { NEWEST, VERSIONS } from './versions.ts';
import { createWorld } from './world.ts';

/** The backend's background half, wired to the stand-in with no socket, so that time can be faked. */
export function connectInProcess(version = NEWEST) {
  const world = createWorld(VERSIONS[version]);
  const api = createApi(world);
  const requests = [];
  world.logins.add('token');

  async function relay({ url, method, body }) {
    const { pathname, searchParams: query } = new URL(url);
    const request = { method, query, path: pathname.replace('/api/v1', '') };
    requests.push(request);
    const sent = await api({ ...request, body: body && JSON.parse(body), cookie: 'auth=token' });
    return new Response(JSON.stringify(sent.body), sent);
  }
  const http = new HttpClient('https://localhost:8443', { relay });
  const connection = backend.connect({ http, async saveState() {} });
  return { world, requests, connection, read: (flow) => connection.read(String(flow.id)) };
}
