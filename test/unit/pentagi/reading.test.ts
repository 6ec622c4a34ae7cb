import { afterEach, expect, test, vi } from 'vitest';
import { connectInProcess } from '../../rig/pentagi/in-process.ts';
import { everyState, hung, waitOn } from '../../rig/pentagi/scenes.ts';

afterEach(() => vi.useRealTimers());

const allIds = (world) => world.flows().map(({ id }) => String(id));

test('the requests of a poll do not grow with the flows', async () => {
  const counts = [];
  for (const copies of [1, 12]) {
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
  ['call', (flow) => Object.assign(flow.call('file', {}), { created_at: 'soon' })],
])('a flow whose %s is not understood is offline alone', async (_, spoil) => {
  const { world, connection } = connectInProcess();
  for (let count = 0; count < 30; count++) hung(world, 'Flow');
  spoil(world.flow(7));
  const sessions = await connection.poll(allIds(world));
  expect(sessions.filter(({ failure }) => failure).map(({ id }) => id)).toEqual(['7']);
  expect(sessions.filter(({ actors }) => actors[0].calls[0]?.tool === 'terminal')).toHaveLength(29);
});

test('without flows.view nothing can be read, and the privilege is named', async () => {
  const { world, connection } = connectInProcess();
  world.privileges.delete('flows.view');
  await expect(connection.poll([])).rejects.toMatchObject({
    failure: { text: { key: 'pentagi_lacks_privilege', args: ['flows.view'] } },
  });
});

test.each(['assistants.view', 'tasks.view', 'toolcalls.view'])(
  'without %s the flow is offline, and the privilege is named',
  async (privilege) => {
    const { world, read } = connectInProcess();
    const flow = hung(world, 'Flow');
    world.privileges.delete(privilege);
    expect((await read(flow)).failure.text).toEqual({
      key: 'pentagi_lacks_privilege',
      args: [privilege],
    });
  },
);

test('a run is still judged when the messages, which only add detail, fail', async () => {
  const { world, read } = connectInProcess();
  const flow = hung(world, 'Flow');
  world.privileges.delete('msglogs.view');
  const { failure, actors } = await read(flow);
  expect(failure).toBeUndefined();
  expect(actors[0]).toMatchObject({ phase: 'running', calls: [{ tool: 'terminal' }] });
});
