import { afterEach, beforeEach, describe, expect, test, vi } from 'vitest';
import { advance } from '@/lib/model/clock';
import { diagnose } from '@/lib/model/diagnose';
import { thresholdsOn } from '@/lib/storage/thresholds';
import { connectInProcess } from '../../rig/pentagi/in-process.ts';
import { everyState, hung, neverStarted, scanning } from '../../rig/pentagi/scenes.ts';

const hour = 3600;
const thresholdsFor = thresholdsOn(
  { thresholds: { slowS: 120, stuckS: 300 }, tools: {}, sites: {} },
  '',
);

/** Each actor's state and blocking tool, at first sight. */
async function statesOf({ read }, flow) {
  const { actors } = await read(flow);
  const now = Date.now();
  return actors.map((actor) => {
    const clock = advance(undefined, actor, now);
    const { state, call } = diagnose(actor, {
      now,
      seenAt: now,
      inspectedAt: now,
      clock,
      blind: [],
      thresholdsFor,
    });
    return [state, call?.tool].filter(Boolean).join(' ');
  });
}

function startedLongAgo(world) {
  return world.addFlow('Flow', { ago: 5 * hour }).startTask('Task', { ago: 5 * hour });
}

test.each([
  ['v2.3.0', 'working terminal', 'slow terminal', 'stuck terminal'],
  ['v2.2.0', 'working terminal', 'slow terminal', 'stuck terminal'],
  ['ea665308', 'working terminal', 'slow terminal', 'stuck terminal'],
  ['v2.1.0', 'working terminal', 'slow terminal', 'stuck terminal'],
  // With no tool calls to read, any silence may be the model's or a command's.
  ['v2.0.0', 'working', 'working', 'slow'],
])('%s: every state is told apart', async (version, running, slow, stuck) => {
  const pentagi = connectInProcess(version);
  const states = {};
  for (const [name, flow] of Object.entries(everyState(pentagi.world))) {
    [states[name]] = await statesOf(pentagi, flow);
  }
  const idle = { finished: 'finished', failed: 'failed', ready: 'idle', asking: 'needs-you' };
  expect(states).toEqual({ ...idle, neverStarted: 'never-started', running, slow, stuck });
});

test.each([
  [{ timeout: '7200' }, hour, 'slow'],
  [{ timeout: 60 }, 300, 'slow'],
  [{ timeout: 60 }, 700, 'stuck'],
  [{ timeout: 0 }, 2 * hour, 'slow'],
  [{}, 4 * hour, 'stuck'],
])('a silent command with %j is, after %i s, %s', async (args, ago, state) => {
  const pentagi = connectInProcess();
  const flow = startedLongAgo(pentagi.world);
  flow.call('terminal', args, { ago });
  expect(await statesOf(pentagi, flow)).toEqual([`${state} terminal`]);
});

test('a delegation is judged by when its agent last did something', async () => {
  const pentagi = connectInProcess();
  const [busy, silent] = [startedLongAgo(pentagi.world), startedLongAgo(pentagi.world)];
  for (const flow of [busy, silent]) flow.call('pentester', {}, { ago: 4 * hour });
  busy.run.settle(busy.call('terminal', { timeout: 7200 }, { ago: hour }), { result: 'ok' });
  expect(await statesOf(pentagi, busy)).toEqual(['working pentester']);
  expect(await statesOf(pentagi, silent)).toEqual(['stuck pentester']);
});

test('a question that was answered, and the run then stopped, is not asked again', async () => {
  const pentagi = connectInProcess();
  const flow = startedLongAgo(pentagi.world).ask('May I?', { ago: 60 });
  expect(await statesOf(pentagi, flow)).toEqual(['needs-you']);
  await flow.resume('Yes').stop();
  expect(await statesOf(pentagi, flow)).toEqual(['idle']);
});

describe('a row left running', () => {
  test('by a stop on v2.1.0 counts neither then nor after a resume', async () => {
    const pentagi = connectInProcess('v2.1.0');
    const flow = hung(pentagi.world, 'Flow');
    await flow.stop();
    expect(await statesOf(pentagi, flow)).toEqual(['idle']);
    expect(await statesOf(pentagi, flow.resume('Go on'))).toEqual(['working']);
  });

  test('by a restart does not count', async () => {
    const pentagi = connectInProcess();
    const flow = hung(pentagi.world, 'Flow');
    flow.restart();
    expect(await statesOf(pentagi, flow)).toEqual(['working']);
  });

  test("by one assistant is not taken for another's", async () => {
    const pentagi = connectInProcess('v2.1.0');
    const flow = pentagi.world.addFlow('Flow');
    flow.addAssistant('Thinking').begin('Think', { ago: 200 });
    const stopped = flow.addAssistant('Stopped').begin('Scan', { ago: 190 });
    stopped.call('terminal', { timeout: 1, message: 'Scanning' }, { ago: 180 });
    await stopped.stop();
    expect(await statesOf(pentagi, flow)).toEqual(['idle', 'idle', 'working']);
  });
});

describe('with two assistants running', () => {
  function twoAssistants(args) {
    const pentagi = connectInProcess();
    const flow = scanning(pentagi.world, 'Flow');
    const older = flow.addAssistant('Older').begin('Scan', { ago: 2000 });
    const newer = flow.addAssistant('Newer').begin('Think', { ago: 1900 });
    older.call('terminal', { timeout: 60, ...args }, { ago: 1000 });
    return { pentagi, flow, newer };
  }

  test('a call goes to the one that logged its message', async () => {
    const { pentagi, flow } = twoAssistants({ message: 'Scanning' });
    expect((await statesOf(pentagi, flow)).slice(1)).toEqual(['slow', 'stuck terminal']);
  });

  test('a call with no message goes to both, until one moves on', async () => {
    const { pentagi, flow, newer } = twoAssistants({});
    expect((await statesOf(pentagi, flow)).slice(1)).toEqual(['slow terminal', 'slow terminal']);
    newer.wait({ message: 'Waiting' });
    const states = (await statesOf(pentagi, flow)).slice(1);
    expect(states).toEqual(['waiting wait_flow_completion', 'stuck terminal']);
  });
});

describe('a set-up', () => {
  beforeEach(() => vi.useFakeTimers());
  afterEach(() => vi.useRealTimers());

  /** Its state, and whether Discard may be offered. */
  async function verdictOn(pentagi, flow) {
    const { details } = await pentagi.read(flow);
    return [...(await statesOf(pentagi, flow)), ...(details.isSetUpOver ? ['for certain'] : [])];
  }

  describe.each(['v2.1.0', 'v2.2.0'])('on %s', (version) => {
    test.each([
      [{ ago: 2 }, ['working']],
      [{ ago: hour }, ['never-started', 'for certain']],
      [{ ago: 240, container: false }, ['working']],
      [{ ago: 900, container: false }, ['slow']],
      [{ ago: hour, container: false }, ['never-started']],
    ])('with %j is %j', async (options, verdict) => {
      const pentagi = connectInProcess(version);
      const flow = neverStarted(pentagi.world, 'Flow', options);
      expect(await verdictOn(pentagi, flow)).toEqual(verdict);
    });

    test('is timed from when its container runs, however long the pull took', async () => {
      const pentagi = connectInProcess(version);
      const flow = neverStarted(pentagi.world, 'Flow', { container: false });
      await pentagi.read(flow);
      flow.row.terminals = [{ name: 'sandbox', connected: true }];
      expect(await verdictOn(pentagi, flow)).toEqual(['working']);
      vi.advanceTimersByTime(16_000);
      expect(await verdictOn(pentagi, flow)).toEqual(['never-started']);
      vi.advanceTimersByTime(hour * 1000);
      expect(await verdictOn(pentagi, flow)).toEqual(['never-started', 'for certain']);
    });
  });

  test.each([
    ['v2.0.0', ['never-started', 'for certain']],
    ['ea665308', ['never-started', 'for certain']],
    ['v2.2.0', ['working']],
    ['v2.3.0', ['working']],
  ])('that a later flow has overtaken is, on %s, %j', async (version, verdict) => {
    const pentagi = connectInProcess(version);
    const flow = neverStarted(pentagi.world, 'Flow', { ago: 5, container: false });
    pentagi.world.addFlow('Later');
    expect(await verdictOn(pentagi, flow)).toEqual(verdict);
  });

  test('that was overtaken is not called over while the release is not known', async () => {
    const pentagi = connectInProcess('v2.1.0');
    neverStarted(pentagi.world, 'Flow', { ago: 5, container: false });
    pentagi.world.addFlow('Later');
    pentagi.world.privileges.delete('assistants.view');
    const [{ actors }] = await pentagi.connection.poll([]);
    expect(actors[0].phase).toBe('running');
  });

  test("holds up its first assistant, which shares the flow's state", async () => {
    const pentagi = connectInProcess();
    const flow = neverStarted(pentagi.world, 'Flow', { ago: 100, container: false });
    flow.addAssistant('First', { ago: 3000 }).row.status = 'created';
    expect(await statesOf(pentagi, flow)).toEqual(['working', 'working']);
  });
});
