import { execFileSync } from 'node:child_process';
import { afterEach, beforeEach, describe, expect, test, vi } from 'vitest';
import { listProcesses } from '@/lib/backends/pentagi/details';
import { runPlan } from '@/lib/watch/actions/plan-runner';
import { connectInProcess } from '../../rig/pentagi/in-process.ts';
import { hung, neverStarted, waitOn } from '../../rig/pentagi/scenes.ts';
import { VERSIONS } from '../../rig/pentagi/versions.ts';
import { runnerDeps } from '../support/runner.ts';

beforeEach(() => vi.useFakeTimers());
afterEach(() => vi.useRealTimers());

/** Asks for an action on the run that is there now, after `meanwhile` has had its way. */
async function act({ connection, read }, flow, { actorId = 'automation', meanwhile, ...rest }) {
  const session = await read(flow);
  const { runId } = session.actors.find(({ id }) => id === actorId);
  const request = { sessionId: session.id, actorId, runId, ...rest };
  await meanwhile?.();
  const running = runPlan(
    { request, startedAt: Date.now(), steps: [] },
    runnerDeps(connection, request),
  );
  await vi.advanceTimersByTimeAsync(80_000);
  const { outcome, remarks, steps } = await running;
  const failures = steps.flatMap(({ failure }) => failure?.text ?? []);
  return [outcome, ...[...failures, ...remarks].map(({ key }) => key.replace('pentagi_', ''))];
}

const action = 'stop';

describe.each(Object.keys(VERSIONS))('a stop on %s', (version) => {
  test('goes through REST, and says what goes on', async () => {
    const pentagi = connectInProcess(version);
    const flow = hung(pentagi.world, 'Flow');
    flow.addAssistant('Helper').begin('Think');
    const receipt = await act(pentagi, flow, { action });
    expect(receipt).toEqual(['settled', 'assistants_go_on', 'command_goes_on']);
    expect(pentagi.world.commands).toEqual(['stop flow 1']);
  });

  test("outlasts the server's timeout", async () => {
    const pentagi = connectInProcess(version);
    const flow = hung(pentagi.world, 'Flow', { deaf: true });
    setTimeout(() => flow.run.release(), 66_000);
    expect(await act(pentagi, flow, { action })).toContain('settled');
  });

  test('that is ignored is sent once, and ends with the restart as the last resort', async () => {
    const pentagi = connectInProcess(version);
    const flow = hung(pentagi.world, 'Flow', { deaf: true });
    expect(await act(pentagi, flow, { action })).toEqual(['still-running', 'only_restart']);
    expect(pentagi.world.commands).toEqual(['stop flow 1']);
  });

  test('spares a later run of the same task', async () => {
    const pentagi = connectInProcess(version);
    const flow = hung(pentagi.world, 'Flow');
    const meanwhile = () => flow.stop().then(() => flow.resume('Go on'));
    expect(await act(pentagi, flow, { action, meanwhile })).toEqual(['superseded']);
    expect(pentagi.world.commands).toEqual([]);
  });
});

test("stopping an assistant's wait leaves the automation running", async () => {
  const pentagi = connectInProcess();
  const flow = hung(pentagi.world, 'Flow');
  waitOn(flow);
  const receipt = await act(pentagi, flow, { action, actorId: 'assistant-1' });
  expect(receipt).toEqual(['settled', 'automation_goes_on']);
  expect(flow.row.status).toBe('running');
});

test('a stop that the server accepts without effect is not called a success', async () => {
  const pentagi = connectInProcess();
  const flow = pentagi.world.addFlow('Flow');
  flow.addAssistant('Helper').begin('Think').run.abandon();
  const receipt = await act(pentagi, flow, { action, actorId: 'assistant-1' });
  expect(receipt).toEqual(['still-running', 'status_dropped']);
});

test('a stop without the privilege says so', async () => {
  const pentagi = connectInProcess();
  pentagi.world.privileges.delete('flows.edit');
  const receipt = await act(pentagi, hung(pentagi.world, 'Flow'), { action });
  expect(receipt).toEqual(['still-running', 'lacks_privilege']);
});

test.each(['fresh', 'start', 'discard'])('%s spares a flow that has started', async (remedy) => {
  const pentagi = connectInProcess();
  const flow = neverStarted(pentagi.world, 'Flow');
  const meanwhile = () => flow.startTask('Task');
  const receipt = await act(pentagi, flow, { action: remedy, input: 'Scan', meanwhile });
  expect(receipt).toEqual(['still-running', 'has_started']);
  expect(pentagi.world.commands).toEqual([]);
});

describe.each(['ea665308', 'v2.2.0'])('on %s, a flow that is not loaded says why', (version) => {
  test("it can't be started", async () => {
    const pentagi = connectInProcess(version);
    const flow = neverStarted(pentagi.world, 'Flow', { loaded: false });
    const receipt = await act(pentagi, flow, { action: 'start', input: 'Scan' });
    expect(receipt).toEqual(['still-running', 'cannot_start']);
  });

  test.each(['automation', 'assistant-1'])("its %s can't be stopped", async (actorId) => {
    const pentagi = connectInProcess(version);
    const { flow } = waitOn(hung(pentagi.world, 'Flow'));
    flow.loaded = false;
    expect(await act(pentagi, flow, { action, actorId })).toEqual(['still-running', 'unloaded']);
  });
});

test("on v2.2.0 a stop doesn't wait for another flow's set-up, and can't end its own", async () => {
  const pentagi = connectInProcess('v2.2.0');
  const flow = hung(pentagi.world, 'Flow');
  pentagi.world.setUpFlow('Other');
  expect(await act(pentagi, flow, { action })).toContain('settled');
  const receipt = await act(pentagi, pentagi.world.flow(2), { action });
  expect(receipt).toEqual(['still-running', 'set_up_goes_on']);
});

test.each(['pentagi-terminal-3', "x'; echo ran; '", '$(echo ran) `echo ran`', '--help'])(
  'the line to copy passes the container %s on as one word',
  (name) => {
    const script = `docker() { printf '%s\\n' "$@"; }; ${listProcesses(name)}`;
    const words = execFileSync('sh', ['-c', script], { encoding: 'utf8' }).trimEnd().split('\n');
    expect(words.filter((word) => word !== '--')).toEqual(['top', name]);
  },
);
