import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import * as api from '@/lib/backends/pentagi/background';
import { HttpClient } from '@/lib/watch/http/http-client';
import { NO_SUCH_FLOW, TARGETS } from './pentagi-target.ts';

const TIME = /^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(\.\d+)?(Z|[+-]\d\d:\d\d)$/;
const NO_FLOW = 2 ** 31;

const byGet = (query) => `/graphql?${new URLSearchParams({ query })}`;
const listOf = (name, size, ...filters) => {
  const query = new URLSearchParams({ page: 1, type: 'init', pageSize: size });
  for (const filter of filters) query.append('filters[]', JSON.stringify(filter));
  return `/${name}/?${query}`;
};

describe.each(TARGETS)('reading $name', (target) => {
  let server;
  beforeAll(async () => {
    server = await target.open();
  });
  afterAll(() => server?.close?.());

  test('the page has the title and root that Unstick looks for', async () => {
    const { raw } = await server.guest('/flows');
    expect(raw).toContain('<title>PentAGI</title>');
    expect(raw).toContain('id="root"');
  });

  test('the login is a cookie that scripts cannot read, sent only to the API', () => {
    expect(server.setCookie).toMatch(/auth=.*Path=\/api\/v1;.*HttpOnly/);
  });

  test('no login is a JSON 403, never a 401', async () => {
    for (const path of [byGet('{flows{id}}'), listOf('msglogs', 1)]) {
      const response = await server.guest(`/api/v1${path}`);
      expect(response).toMatchObject({ status: 403, json: { code: 'AuthRequired' } });
    }
  });

  test('a foreign origin gets an empty 403, and its own passes', async (context) => {
    const from = (origin) => server.api(byGet('{flows{id}}'), { headers: { origin } });
    expect((await from(server.origin)).status).toBe(200);
    const foreign = await from('chrome-extension://abcdefghijklmnop');
    context.skip('access-control-allow-origin' in foreign.headers, 'CORS_ORIGINS allows it');
    expect(foreign).toMatchObject({ status: 403, raw: '' });
  });

  test('an unknown route redirects to the page', async () => {
    const response = await server.api('/no-such-list/');
    expect(response).toMatchObject({ status: 301, headers: { location: '/' } });
  });

  test('flows come by GET, newest first, with numbers for ids', async (context) => {
    const { flows } = (await server.api(byGet('{flows{id status createdAt}}'))).json.data;
    context.skip(flows.length === 0, 'the account has no flows');
    for (const flow of flows) {
      expect(flow).toEqual({
        id: expect.any(Number),
        status: expect.stringMatching(/^(created|running|waiting|finished|failed)$/),
        createdAt: expect.stringMatching(TIME),
      });
    }
    const times = flows.map(({ createdAt }) => Date.parse(createdAt));
    expect(times).toEqual(times.toSorted((a, b) => b - a));
  });

  test('an unknown field rejects the whole query', async () => {
    const { status, json } = await server.api(byGet('{flows{id} noSuchField}'));
    expect(status).toBe(422);
    expect(json.errors[0].extensions.code).toBe('GRAPHQL_VALIDATION_FAILED');
  });

  test('an unknown flow fails only its own field', async () => {
    const { status, json } = await server.api(byGet(`{flows{id} tasks(flowId:${NO_FLOW}){id}}`));
    expect(status).toBe(200);
    expect(json.data).toEqual({ flows: expect.any(Array), tasks: null });
    expect(json.errors).toMatchObject([
      { message: expect.stringMatching(NO_SUCH_FLOW), path: ['tasks'] },
    ]);
  });

  test('a list needs a page and operators', async () => {
    expect((await server.api('/msglogs/')).status).toBe(400);
    const noOperator = listOf('msglogs', 1, { field: 'type', value: 'ask' });
    expect((await server.api(noOperator)).status).toBe(400);
  });

  test('logs of all flows come newest first, and an empty `in` filters nothing', async (context) => {
    const read = async (value) =>
      (await server.api(listOf('msglogs', 20, { field: 'type', operator: 'in', value }))).json.data;
    const inputs = await read(['input']);
    context.skip(inputs.total === 0, 'the account has no automation messages');
    expect(new Set(inputs.msglogs.map(({ type }) => type))).toEqual(new Set(['input']));
    const ids = inputs.msglogs.map(({ id }) => id);
    expect(ids).toEqual(ids.toSorted((a, b) => b - a));
    expect((await read([])).total).toBeGreaterThanOrEqual(inputs.total);
  });

  test('tool calls have JSON text for arguments, and name no assistant', async (context) => {
    const { status, json } = await server.api(listOf('toolcalls', 200));
    context.skip(status === 301, 'this version lists no tool calls');
    context.skip(json.data.total === 0, 'the account has no tool calls');
    for (const call of json.data.toolcalls) {
      expect(JSON.parse(call.args)).toBeTypeOf('object');
      expect(call).not.toHaveProperty('assistant_id');
      if (call.name === 'wait_flow_completion') expect(call).not.toHaveProperty('task_id');
    }
  });

  test("Unstick's own poll understands the newest flows and their waits", async (context) => {
    async function relay({ url, method, body }) {
      const path = url.replace(`${server.origin}/api/v1`, '');
      const { raw, status } = await server.api(path, { method, body: body && JSON.parse(body) });
      return new Response(raw, { status });
    }
    const connection = api.connect({ http: new HttpClient(server.origin, { relay }) });
    const { flows } = (await server.graphql('{flows{id}}')).data;
    context.skip(flows.length === 0, 'the account has no flows');
    const ids = flows.slice(0, 20).map(({ id }) => String(id));
    const sessions = await connection.poll(ids, ids);
    expect(sessions.map(({ id }) => id)).toEqual(expect.arrayContaining(ids));
    expect(sessions.filter(({ failure }) => failure)).toEqual([]);
    expect(sessions.map(({ details }) => details.contents?.wait?.outcome)).not.toContain('other');
  });
});
