import { expect, test } from 'vitest';
import { connectInProcess } from '../../rig/pentagi/in-process.ts';
import { goRound, scanning, waitOn } from '../../rig/pentagi/scenes.ts';
import { NEWEST } from '../../rig/pentagi/versions.ts';

test.each([
  ['the same results', () => 'same', 3],
  ['changing results', (round) => `round ${round}`, undefined],
])('two calls in turn with %s make a loop of %s rounds', async (_, resultOf, rounds) => {
  const { world, read } = connectInProcess();
  const flow = world.addFlow('Circles').startTask('Map the lab host');
  const assistant = flow.addAssistant('Helper').begin('Look around');
  for (const actor of [flow, assistant]) goRound(actor, 3, resultOf);
  expect((await read(flow)).actors.map(({ loop }) => loop?.rounds)).toEqual([rounds, rounds]);
});

test('only a run that is unfinished, and asks nothing, has an early end', async () => {
  const { world, read } = connectInProcess();
  const [died, asks, done] = ['Died', 'Asks', 'Done'].map((title) => scanning(world, title));
  died.die();
  asks.ask('May I?');
  done.endTask('finished', 'All done');
  await died.addAssistant('Died').begin('Help').run.stop(1000);
  done.addAssistant('Answered').begin('Help').answer('Here you are');
  const kinds = async (flow) => (await read(flow)).actors.map(({ earlyEnd }) => earlyEnd?.kind);
  expect([await kinds(died), await kinds(asks), await kinds(done)]).toEqual([
    ['unknown', 'unknown'],
    [undefined],
    [undefined, undefined],
  ]);
});

test.each([NEWEST, 'ea665308'])(
  'on %s, a stop in a call is no early end, with or without a tab',
  async (version) => {
    const { world, connection } = connectInProcess(version);
    const flow = scanning(world, 'Stopped elsewhere');
    await waitOn(flow).stop();
    await flow.stop();
    const [{ actors }] = await connection.poll(['1'], []);
    expect(actors.map(({ phase, earlyEnd }) => [phase, earlyEnd])).toEqual([
      ['idle', undefined],
      ['idle', undefined],
    ]);
  },
);

test('on v2.1.0, which records no cancel, only a cancelled wait is known for a stop', async () => {
  const { world, connection } = connectInProcess('v2.1.0');
  const flow = scanning(world, 'Stopped elsewhere');
  await waitOn(flow).stop();
  await flow.stop();
  const [{ actors }] = await connection.poll(['1'], []);
  expect(actors.map(({ earlyEnd }) => earlyEnd?.kind)).toEqual(['unknown', undefined]);
});

test('Continue is for a task that waits, as any other input would replace the request', async () => {
  const { world, read } = connectInProcess();
  const flows = [
    scanning(world, 'Planned'),
    world.addFlow('Unplanned').beginPlanning('Map the lab host'),
    scanning(world, 'Untitled').endTask('finished', 'Done').beginPlanning(),
  ];
  const reasons = [];
  for (const flow of flows) {
    flow.die();
    reasons.push((await read(flow)).actors[0].cannotContinue?.key);
  }
  expect(reasons).toEqual([undefined, 'pentagi_nothing_to_resume', 'pentagi_nothing_to_resume']);
});

test('a prompt leaves an assistant its agents', async () => {
  const { world, connection } = connectInProcess();
  const { row, flow } = world.addFlow('Chat').addAssistant('Helper');
  row.use_agents = true;
  await connection.prompt({
    sessionId: `${flow.id}`,
    actorId: `assistant-${row.id}`,
    text: 'Go on',
  });
  expect(row).toMatchObject({ status: 'running', use_agents: true });
});
