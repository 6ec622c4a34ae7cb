import { afterEach, expect, test, vi } from 'vitest';
import { connectInProcess } from '../../rig/pentagi/in-process.ts';
import { everyState, hung, waitOn } from '../../rig/pentagi/scenes.ts';

afterEach(() => vi.useRealTimers());

const allIds = (world) => world.flows().map(({ id }) => String(id));

test('the requests of a reading do not grow with the flows', async () => {
  const counts = [];
  for (const copies of [1, 40]) {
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
  for (let reading = 0; reading < 10; reading++) {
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
  for (let reading = 0; reading < 3; reading++) found.push(...(await connection.poll([])));
  expect(found.map(({ title }) => title)).toEqual(['#1 Busy']);
});

test('a flow that asks stays in the readings until it is answered', async () => {
  const { world, connection } = connectInProcess();
  const flow = world.addFlow('Flow').startTask('Task').ask('May I?');
  await connection.poll(['1']);
  expect(await connection.poll([])).toHaveLength(1);
  flow.resume('Yes').endTask('finished', 'Done');
  await connection.poll([]);
  expect(await connection.poll([])).toEqual([]);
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

test('a status that is not known is refused by name', async () => {
  const { world, connection } = connectInProcess();
  world.addFlow('Flow', { status: 'paused' });
  await expect(connection.poll([])).rejects.toMatchObject({
    failure: { cause: 'not-understood', detail: expect.stringContaining('status') },
  });
});

test.each(['flows.view', 'assistants.view', 'tasks.view', 'toolcalls.view', 'msglogs.view'])(
  'a missing %s is named',
  async (privilege) => {
    const { world, read } = connectInProcess();
    const flow = hung(world, 'Flow');
    world.privileges.delete(privilege);
    await expect(read(flow)).rejects.toMatchObject({
      failure: { text: { key: 'pentagi_lacks_privilege', args: [privilege] } },
    });
  },
);
