import { afterEach, describe, expect, test, vi } from 'vitest';
import { schemaWith } from '../../rig/pentagi/graphql.ts';
import { connectInProcess } from '../../rig/pentagi/in-process.ts';
import { everyState, hung, waitOn } from '../../rig/pentagi/scenes.ts';
import { VERSIONS } from '../../rig/pentagi/versions.ts';

afterEach(() => vi.useRealTimers());

const allIds = (world) => world.flows().map(({ id }) => String(id));

test('up to a batch of flows, a poll takes no more requests than for a few', async () => {
  const counts = [];
  for (const copies of [1, 4]) {
    const { world, requests, connection } = connectInProcess();
    for (let copy = 0; copy < copies; copy++) everyState(world);
    expect(await connection.poll(allIds(world))).toHaveLength(8 * copies);
    counts.push(requests.length);
  }
  expect(counts[1]).toBe(counts[0]);
});

test.each([
  ['idle', 10, (world) => world.addFlow('Flow').startTask('Task').endTask('finished', 'Done')],
  ['hung', 22, (world) => waitOn(hung(world, 'Flow'), { timeout: 900 }).flow],
])('a minute of watching an open flow that is %s takes %i requests', async (_, count, arrange) => {
  vi.useFakeTimers();
  const { world, requests, connection } = connectInProcess();
  const ids = [String(arrange(world).id)];
  await connection.poll(ids, ids);
  requests.length = 0;
  for (let poll = 0; poll < 10; poll++) {
    vi.advanceTimersByTime(6000);
    await connection.poll(ids, ids);
  }
  expect(requests).toHaveLength(count);
  expect(world.commands).toEqual([]);
});

test('a call that either of two assistants may have made is in doubt for both', async () => {
  const { world, connection } = connectInProcess();
  const flow = world.addFlow('Two');
  flow.addAssistant('Thinks').begin('Think');
  flow.addAssistant('Works').begin('Work').call('terminal', { input: 'nmap lab' });
  const [{ actors }] = await connection.poll(allIds(world), allIds(world));
  const running = actors.filter(({ phase }) => phase === 'running');
  expect(running.map(({ doubt }) => doubt?.text.key)).toEqual(
    Array(2).fill('pentagi_owner_unknown'),
  );
});

test('an assistant that runs in a flow that no tab lists is found', async () => {
  const { world, connection } = connectInProcess();
  world.addFlow('Busy').addAssistant('Helper').begin('Work');
  for (let count = 0; count < 30; count++) world.addFlow('Idle');
  const found = [];
  for (let poll = 0; poll < 3; poll++) found.push(...(await connection.poll([])));
  expect(found.map(({ title }) => title)).toEqual(['#1 Busy']);
});

test('a flow that asks is found wherever it is in the list, with the time that it asked', async () => {
  vi.useFakeTimers();
  const { world, connection } = connectInProcess();
  const flow = world.addFlow('Asks').startTask('Task').ask('May I?', { ago: 600 });
  world.addFlow('Asked').startTask('Task').ask('May I?').resume('Yes').endTask('finished', 'Done');
  for (let count = 0; count < 600; count++) world.addFlow('Idle');
  const sessions = await connection.poll([]);
  expect(sessions.map(({ title }) => title)).toEqual(['#1 Asks']);
  expect(sessions[0].actors[0].question).toEqual({ text: 'May I?', askedAt: Date.now() - 600_000 });

  flow.resume('Yes').endTask('finished', 'Done');
  expect(await connection.poll([])).toEqual([]);
});

test('a finished row, which gets no badge, is not asked about', async () => {
  const { world, requests, connection } = connectInProcess();
  world.addFlow('Flow', { status: 'finished' });
  await connection.poll(['1']);
  const [session] = await connection.poll(['1']);
  expect(session.actors[0].phase).toBe('finished');
  expect(requests).toHaveLength(2);
  expect(requests[1].query.get('query')).not.toContain('assistants');
});

test('an inspection sees progress that a poll would still take from its cache', async () => {
  vi.useFakeTimers({ now: 0 });
  const { world, connection } = connectInProcess();
  const flow = world.addFlow('Flow').startTask('Task');
  const progressOf = ({ actors }) => actors[0].progress.at;
  await connection.poll(['1']);
  vi.advanceTimersByTime(10_000);
  flow.run.settle(flow.call('file', {}), { result: 'ok' });
  expect((await connection.poll(['1'])).map(progressOf)).toEqual([0]);
  expect(progressOf(await connection.inspect('1'))).toBe(10_000);
  expect((await connection.poll(['1'])).map(progressOf)).toEqual([10_000]);
});

test('ids that are gone, or are not ids, are left out', async () => {
  const { world, connection } = connectInProcess();
  world.addFlow('Here');
  const sessions = await connection.poll(['1', '99', '1){id}}#', '']);
  expect(sessions.map(({ id }) => id)).toEqual(['1']);
});

test('only an open flow carries its texts, clipped, and arguments need not be JSON', async () => {
  const { world, connection } = connectInProcess();
  const flow = world.addFlow('Flow').startTask('x'.repeat(5000));
  flow.call('terminal', {}).args = '{"input": "cut sho';
  const [listed] = await connection.poll(['1']);
  const [open] = await connection.poll(['1'], ['1']);
  expect(listed.details.contents).toBeUndefined();
  expect(open.details.contents.tasks[0].title).toHaveLength(120);
  expect(open.actors[0].calls[0].args).toBe('{"input": "cut sho');
});

test.each([
  ['status', (flow) => Object.assign(flow.row, { status: 'paused' })],
  ['assistant', (flow) => Object.assign(flow.addAssistant('Helper').row, { status: 'paused' })],
  ['task', (flow) => Object.assign(flow.task, { title: null, updated_at: null })],
  ['timeout', (flow) => Object.assign(flow.call('terminal', {}), { args: undefined })],
  ['owner', (flow) => Object.assign(flow.call('file', {}), { task_id: undefined })],
  ['call', (flow) => Object.assign(flow.call('file', {}), { created_at: 'soon' })],
])('a flow whose %s is not understood is offline alone', async (_, spoil) => {
  const { world, connection } = connectInProcess();
  for (let count = 0; count < 30; count++) hung(world, 'Flow');
  spoil(world.flow(7));
  const sessions = await connection.poll(allIds(world));
  expect(sessions.filter(({ failure }) => failure).map(({ id }) => id)).toEqual(['7']);
  expect(sessions.filter(({ actors }) => actors[0].calls[0]?.tool === 'terminal')).toHaveLength(29);
});

describe.each([
  ['ea665308', 'pentagi_lacks_privilege'],
  ['v2.2.0', 'pentagi_not_permitted'],
])('on %s, the privilege is named', (version, key) => {
  test('without flows.view, when nothing can be read', async () => {
    const { world, connection } = connectInProcess(version);
    world.privileges.delete('flows.view');
    await expect(connection.poll([])).rejects.toMatchObject({
      failure: { text: { key, args: ['flows.view'] } },
    });
  });

  test.each([
    ['assistants.view', key],
    ['tasks.view', key],
    ['toolcalls.view', 'pentagi_lacks_privilege'],
  ])('without %s, when the flow is offline', async (privilege, key) => {
    const { world, read } = connectInProcess(version);
    const flow = hung(world, 'Flow');
    world.privileges.delete(privilege);
    expect((await read(flow)).failure.text).toEqual({ key, args: [privilege] });
  });
});

test('a run is still judged when the messages, which only add detail, fail', async () => {
  const { world, read } = connectInProcess();
  const flow = hung(world, 'Flow');
  world.privileges.delete('msglogs.view');
  const { failure, actors } = await read(flow);
  expect(failure).toBeUndefined();
  expect(actors[0]).toMatchObject({ phase: 'running', calls: [{ tool: 'terminal' }] });
});

const toolsOf = (sessions) => sessions.map(({ actors }) => actors[0].calls[0]?.tool);

test.each([
  ...Object.keys(VERSIONS).map((version) => [version, version]),
  ['a release whose lists may not be null', 'v2.3.0', schemaWith('[Assistant!]', '[Assistant!]!')],
])('on %s, deleting a watched flow leaves the others watched', async (_, version, schema?) => {
  const { world, connection } = connectInProcess(version);
  world.schema = schema;
  for (const title of ['Doomed', 'Kept']) hung(world, title);
  const ids = allIds(world);
  await connection.poll(ids, ids);
  world.deleteFlow(1);
  const sessions = await connection.poll(ids, ids);
  expect(sessions).toMatchObject([{ id: '2', actors: [{ phase: 'running' }] }]);
  expect((await connection.read('1')).details.status).toBe('deleted');
});

test('many flows are asked about in bounded batches', async () => {
  const { world, requests, connection } = connectInProcess();
  for (let count = 0; count < 100; count++) hung(world, 'Flow');
  expect(toolsOf(await connection.poll(allIds(world)))).toEqual(Array(100).fill('terminal'));
  const queries = requests.filter(({ path }) => path === '/graphql');
  const sizes = queries.map(({ query }) => query.get('query').match(/:[a-z]+[({]/g).length);
  expect(sizes).toEqual([40, 40, 21, 40, 40, 20]);
});

test('a query that costs too much is halved, and the size is kept for a while', async () => {
  vi.useFakeTimers();
  const { world, requests, connection } = connectInProcess('v2.3.0');
  for (let count = 0; count < 39; count++) hung(world, 'Flow');
  async function listings() {
    requests.length = 0;
    expect(toolsOf(await connection.poll(allIds(world)))).toEqual(Array(39).fill('terminal'));
    return requests.filter(({ query }) => query.get('query')?.startsWith('{flows')).length;
  }
  expect(await listings()).toBe(3);
  expect(await listings()).toBe(1);
  vi.advanceTimersByTime(11 * 60_000);
  expect(await listings()).toBe(3);
});

test('a server that refuses even the smallest query is offline, in its own words', async () => {
  const { world, connection } = connectInProcess();
  world.version = { ...world.version, costLimit: 1 };
  await expect(connection.poll(['1', '2', '3'])).rejects.toMatchObject({
    failure: { detail: expect.stringContaining('exceeds the limit of 1') },
  });
});

test.each(['title', 'provider', 'terminals', 'connected', 'description', 'result', 'createdAt'])(
  'a release without the field %s, which only adds detail, is still watched',
  async (field) => {
    const { world, read } = connectInProcess();
    world.schema = schemaWith(` ${field}:`, ` ${field}2:`);
    expect(toolsOf([await read(hung(world, 'Flow'))])).toEqual(['terminal']);
  },
);

test.each(['status', 'updatedAt'])('a release without the field %s is offline', async (field) => {
  const { world, read } = connectInProcess();
  world.schema = schemaWith(` ${field}:`, ` ${field}2:`);
  await expect(read(hung(world, 'Flow'))).rejects.toMatchObject({ failure: { status: 422 } });
});

test('the version is read for a report', async () => {
  expect(await connectInProcess('v2.2.0').connection.version()).toBe('2.2.0-ce');
});
