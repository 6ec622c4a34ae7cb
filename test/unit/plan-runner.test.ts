import fc from 'fast-check';
import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { hasStopped } from '@/lib/background/actions/plan';
import { runPlan } from '@/lib/background/actions/plan-runner';
import { ServerError } from '@/lib/model/failure';
import { session } from './support/snapshots.ts';

const request = { action: 'stop', sessionId: 's', actorId: 's', runId: 'run 1' };
const never = () => new Promise(() => {});

beforeEach(() => {
  vi.useFakeTimers();
  // Node's own runs on a timer that can't be faked.
  vi.spyOn(AbortSignal, 'timeout').mockImplementation((ms) => {
    const controller = new AbortController();
    setTimeout(() => controller.abort(new DOMException('', 'TimeoutError')), ms);
    return controller.signal;
  });
});
afterEach(() => vi.useRealTimers());

/** Each step's `effect` is the status that it leaves, and its `answer` what its request does. */
async function play(steps, { status = 'running', journal } = {}) {
  const log = [];
  const answers = {
    ok: async () => {},
    hang: never,
    fail: () => Promise.reject(new ServerError({ cause: 'server-error' })),
  };
  const plan = {
    reached: hasStopped(request),
    steps: steps.map(({ effect, answer = 'ok', ...step }, index) => ({
      id: `step ${index}`,
      deadlineMs: 1000,
      verifyMs: 500,
      ...step,
      run() {
        log.push(`send ${index}`);
        status = effect ?? status;
        return answers[answer]();
      },
    })),
  };
  const receipt = runPlan(
    { request, startedAt: 0, steps: [], ...journal },
    {
      plan: () => plan,
      fallback() {},
      roundTripMs: () => 0,
      signal: new AbortController().signal,
      save: async ({ steps }) => log.push(`save ${steps.at(-1).id}`),
      async read() {
        log.push(`read ${status}`);
        if (status === 'down') throw new ServerError({ cause: 'unreachable' });
        return session({
          phase: status === 'idle' ? 'idle' : 'running',
          runId: status === 'newer' ? 'run 2' : 'run 1',
        });
      },
    },
  );
  await vi.runAllTimersAsync();
  return { ...(await receipt), log, sent: log.filter((line) => line.startsWith('send')) };
}

test.each([
  ['idle', 'already-idle'],
  ['newer', 'superseded'],
  ['down', 'unconfirmed'],
])('nothing is sent when the first reading is %s', async (status, outcome) => {
  expect(await play([{}], { status })).toMatchObject({ outcome, sent: [] });
});

test('it escalates only as far as it must', async () => {
  const steps = [{ answer: 'hang' }, { effect: 'idle' }, {}];
  expect(await play(steps)).toMatchObject({
    outcome: 'settled',
    sent: ['send 0', 'send 1'],
    steps: [{ failure: { cause: 'no-answer' } }, { id: 'step 1' }],
  });
});

test('a good answer is no success, and a missing one no failure', async () => {
  expect((await play([{}])).outcome).toBe('still-running');
  expect((await play([{ answer: 'hang', effect: 'idle' }])).outcome).toBe('settled');
});

test('it stops before a step that needs consent, and goes on from there', async () => {
  const steps = [{}, { consent: {}, effect: 'idle' }];
  const first = await play(steps);
  expect(first).toMatchObject({ outcome: 'needs-consent', sent: ['send 0'] });
  const second = await play(steps, { journal: { steps: first.steps, consentedSteps: ['step 1'] } });
  expect(second).toMatchObject({ outcome: 'settled', sent: ['send 1'] });
});

test('a step that an ended worker had begun is not sent again', async () => {
  const journal = { steps: [{ id: 'step 0', startedAt: 0 }] };
  expect(await play([{}, { effect: 'idle' }], { journal })).toMatchObject({
    outcome: 'settled',
    sent: ['send 1'],
  });
});

test('a run that began during a slow preparation is left alone', async () => {
  const slowPreparation = { answer: 'hang', verifyMs: undefined, effect: 'newer' };
  expect(await play([slowPreparation, {}])).toMatchObject({
    outcome: 'superseded',
    sent: ['send 0'],
  });
});

test('one failure to learn whether a step applies does not end the stop', async () => {
  const applies = vi.fn().mockRejectedValueOnce(new Error('dropped')).mockResolvedValue(true);
  expect((await play([{ applies, effect: 'idle' }])).outcome).toBe('settled');
});

test('a step that undoes another runs even after the goal is reached', async () => {
  expect((await play([{ effect: 'idle' }, {}, { always: true }])).sent).toEqual([
    'send 0',
    'send 2',
  ]);
});

test('any ladder ends, is settled only after an idle reading, and saves before it sends', async () => {
  const step = fc.record({
    effect: fc.constantFrom(undefined, undefined, 'idle', 'newer', 'down'),
    answer: fc.constantFrom('ok', 'hang', 'fail'),
    deadlineMs: fc.integer({ min: 1, max: 70_000 }),
    verifyMs: fc.option(fc.nat(20_000), { nil: undefined }),
  });
  const property = fc.asyncProperty(fc.array(step, { maxLength: 4 }), async (steps) => {
    const { outcome, log, sent } = await play(steps);
    const lastReading = log.findLast((line) => line.startsWith('read'));
    expect(outcome === 'settled').toBe(lastReading === 'read idle');
    expect(new Set(sent).size).toBe(sent.length);
    for (const line of sent)
      expect(log[log.indexOf(line) - 1]).toBe(line.replace('send', 'save step'));
    if (log.includes('read newer')) expect(log.at(-1)).toBe('read newer');
  });
  await fc.assert(property, { seed: 1, numRuns: 300 });
});
