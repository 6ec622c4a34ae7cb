import { expect, test } from 'vitest';
import { connectInProcess } from '../../rig/pentagi/in-process.ts';
import { scanning, waitOn } from '../../rig/pentagi/scenes.ts';

const lastWait = async (read, flow) => (await read(flow)).details.contents.wait;

test.each([
  [undefined, 60],
  ['', 60],
  [-5, 60],
  [300, 300],
  ['300', 300],
  [86_400, 3600],
])('a wait with the timeout %j lasts %i s', async (timeout, seconds) => {
  const { world, read } = connectInProcess();
  const flow = scanning(world, 'Flow');
  waitOn(flow, { timeout });
  const { actors, details } = await read(flow);
  expect(actors[1].wait.until - actors[1].calls[0].startedAt).toBe(seconds * 1000);
  expect(actors[1].wait.reason.args).toEqual(['Map the lab host']);
  expect(details.contents.wait).toBeUndefined();
});

test.each(['ea665308', 'v2.1.0'])('%s: a cancelled wait stays cancelled', async (version) => {
  const { world, read } = connectInProcess(version);
  const flow = scanning(world, 'Flow');
  const assistant = waitOn(flow);
  await read(flow);
  await assistant.stop();
  expect(await lastWait(read, flow)).toMatchObject({ outcome: 'cancelled' });
  assistant.begin('Something else');
  expect(await lastWait(read, flow)).toMatchObject({ outcome: 'cancelled' });
  expect((await read(flow)).actors[1]).toMatchObject({ phase: 'running', calls: [] });
});

test('a wait that was woken names the task that it waited for, not a later one', async () => {
  const { world, read } = connectInProcess();
  const flow = scanning(world, 'Flow');
  const { id } = flow.task;
  waitOn(flow);
  await flow.endTask('failed', 'No answer').run.ended;
  flow.startTask('Another');
  expect(await lastWait(read, flow)).toMatchObject({ outcome: 'run-ended', taskId: id });
});
