import { once } from 'node:events';
import { request as send } from 'node:https';
import { text } from 'node:stream/consumers';
import { ACCOUNT } from '../../rig/pentagi/api.ts';
import { scanning } from '../../rig/pentagi/scenes.ts';
import { startPentagi } from '../../rig/pentagi/server.ts';

/** Like `fetch`, which can't be made to accept the stand-in's self-signed certificate. */
async function fetchUnverified({ url, method, headers, body }, signal) {
  const request = send(url, { method, headers, signal, rejectUnauthorized: false });
  const [response] = await once(request.end(body), 'response');
  return new Response(await text(response), {
    status: response.statusCode,
    headers: response.headers,
  });
}

export default async function start() {
  const { origin, world, close } = await startPentagi();
  const url = `${origin}/api/v1/auth/login`;
  const login = await fetchUnverified({ url, method: 'POST', body: JSON.stringify(ACCOUNT) });
  const [cookie] = login.headers.get('set-cookie').split(';');
  const flows = new Map();
  return {
    origin,
    world,
    route: (request, signal) =>
      fetchUnverified({ ...request, headers: { ...request.headers, cookie } }, signal),
    tool: 'terminal',
    stops: /^PUT \/api\/v1\/flows\/\d+ \{"action":"stop"\}$/,
    accepted: { status: 'success' },
    hang(title) {
      const flow = scanning(world, title);
      flows.set(String(flow.id), flow);
      return String(flow.id);
    },
    hangAgain: (id, input) => flows.get(id).input(input).call('terminal', { input: 'sleep 3600' }),
    end: (id) => flows.get(id).stop(),
    isRunning: (id) => flows.get(id).run.active,
    record: () => structuredClone(world.tables.rows),
    close,
  };
}
