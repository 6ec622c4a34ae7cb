import fc from 'fast-check';
import { afterEach, beforeEach, describe, expect, test, vi } from 'vitest';
import { ServerError } from '@/lib/model/failure';
import { delay } from '@/lib/model/time';
import { hasStopped } from '@/lib/watch/actions/plan';
import { runPlan } from '@/lib/watch/actions/plan-runner';
import { session } from './support/snapshots.ts';

const request = { action: 'stop', sessionId: 's', actorId: 's', runId: 'run 1' };

beforeEach(() => vi.useFakeTimers({ now: 1000 }));
afterEach(() => vi.useRealTimers());

const responses = {
  ok: async () => {},
  json: async () => ({ id: 7 }),
  slow: () => delay(5000),
  hang: () => new Promise(() => {}),
  fail: () => Promise.reject(new ServerError({ cause: 'server-error' })),
};

/** Each step's `effect` is the status that it leaves, and its `response` what its request does. */
async function play(steps, { status = 'running', journal, changes = [], cancelAt, ...deps } = {}) {
  const [log, saved] = [[], []];
  const cancel = new AbortController();
  for (const [at, next] of changes) setTimeout(() => (status = next), at);
  if (cancelAt !== undefined) setTimeout(() => log.push('cancel') && cancel.abort(), cancelAt);
  const plan = {
    reached: hasStopped(request),
    steps: steps.map(({ effect, response = 'ok', ...step }, index) => ({
      id: `step ${index}`,
      deadlineMs: 1000,
      verifyMs: 500,
      ...step,
      run() {
        log.push(`send ${index}`);
        status = effect ?? status;
        return responses[response]();
      },
    })),
  };
  const receipt = runPlan(
    { request, startedAt: 0, steps: [], ...journal },
    {
      plan: () => plan,
      fallback() {},
      roundTripMs: () => 0,
      signal: cancel.signal,
      async save({ steps }) {
        saved.push(steps);
        log.push(`save ${steps.at(-1).id}`);
      },
      async read() {
        log.push(`read ${status}`);
        if (status === 'down') throw new ServerError({ cause: 'unreachable' });
        return session({
          phase: status === 'idle' ? 'idle' : 'running',
          runId: status === 'newer' ? 'run 2' : 'run 1',
        });
      },
      ...deps,
    },
  );
  await vi.runAllTimersAsync();
  const sent = log.filter((line) => line.startsWith('send'));
  const { remarks, ...rest } = await receipt;
  return { ...rest, remarks: remarks.map(({ key }) => key), log, saved, sent };
}

test.each([
  ['idle', 'already-idle'],
  ['newer', 'superseded'],
  ['down', 'unconfirmed'],
])('nothing is sent when the first reading is %s', async (status, outcome) => {
  expect(await play([{}, { always: true }], { status })).toMatchObject({ outcome, sent: [] });
});

test('it escalates only as far as it must', async () => {
  const steps = [{ response: 'hang' }, { effect: 'idle' }, {}];
  expect(await play(steps)).toMatchObject({
    outcome: 'settled',
    sent: ['send 0', 'send 1'],
    steps: [{ failure: { cause: 'no-answer' } }, { id: 'step 1' }],
  });
});

test('a good response is no success, and a missing one no failure', async () => {
  expect((await play([{}])).outcome).toBe('still-running');
  expect((await play([{ response: 'hang', effect: 'idle' }])).outcome).toBe('settled');
});

test('a consent is for one step, and the plan goes on from there', async () => {
  const steps = [{}, { consent: {} }, { consent: {}, effect: 'idle' }];
  const goOn = ({ steps: taken, consent, consentedSteps = [] }) =>
    play(steps, {
      journal: {
        steps: taken,
        startedAt: Date.now(),
        consentedSteps: [...consentedSteps, consent.stepId],
      },
    });
  const first = await play(steps);
  expect(first).toMatchObject({ outcome: 'needs-consent', sent: ['send 0'] });
  const second = await goOn(first);
  expect(second).toMatchObject({ outcome: 'needs-consent', sent: ['send 1'] });
  expect(await goOn(second)).toMatchObject({ outcome: 'settled', sent: ['send 2'] });
});

describe('a step that an ended worker had begun', () => {
  const journal = { steps: [{ id: 'step 0', startedAt: 0 }] };

  test('is not sent again, and is given time to work', async () => {
    expect((await play([{}, {}], { journal })).sent).toEqual(['send 1']);
    expect(await play([{}, {}], { journal, changes: [[300, 'idle']] })).toMatchObject({
      outcome: 'settled',
      sent: [],
    });
  });

  test('is sent again if that is safe', async () => {
    expect(await play([{ repeatable: true }], { journal })).toMatchObject({
      sent: ['send 0'],
      steps: [{ id: 'step 0' }],
    });
  });
});

test('what a step returns is journalled before its effect shows', async () => {
  const { saved, steps } = await play([{ response: 'json' }]);
  expect(saved.at(-1)).toMatchObject([{ result: { id: 7 } }]);
  expect(steps[0].result).toEqual({ id: 7 });
});

test('a run that began during a slow preparation is left alone', async () => {
  const slowPreparation = { response: 'hang', verifyMs: undefined, effect: 'newer' };
  expect(await play([slowPreparation, {}])).toMatchObject({
    outcome: 'superseded',
    sent: ['send 0'],
  });
});

test('one failure to learn whether a step applies does not end the stop', async () => {
  const applies = vi.fn().mockRejectedValueOnce(new Error('dropped')).mockResolvedValue(true);
  expect((await play([{ applies, effect: 'idle' }])).outcome).toBe('settled');
});

test('a step that tidies up runs after the goal is reached, unless a newer run has begun', async () => {
  const steps = [
    { effect: 'idle' },
    {},
    { always: true, applies: () => delay(500).then(() => true) },
  ];
  expect((await play(steps)).sent).toEqual(['send 0', 'send 2']);
  expect(await play(steps, { changes: [[300, 'newer']] })).toMatchObject({
    outcome: 'settled',
    sent: ['send 0'],
  });
});

describe("while the status can't be read", () => {
  test('the first read is tried again', async () => {
    const options = { status: 'down', changes: [[100, 'running']] };
    expect((await play([{ effect: 'idle' }], options)).outcome).toBe('settled');
  });

  test('the receipt says that nothing was sent, if there is no last reading to go by', async () => {
    expect((await play([{}], { status: 'down' })).remarks).toEqual(['remark_nothing_sent']);
  });

  test('only the gentlest stop goes out on the last reading, and claims nothing', async () => {
    const steps = [{ verifyMs: undefined }, {}, {}];
    expect(await play(steps, { status: 'down', fallback: session })).toMatchObject({
      outcome: 'unconfirmed',
      sent: ['send 0', 'send 1'],
      remarks: ['remark_sent_unread'],
    });
  });

  test('its success is read back if the status returns', async () => {
    const options = { status: 'down', fallback: session };
    expect((await play([{ effect: 'idle' }], options)).outcome).toBe('settled');
  });
});

test('a deadline grows with the round trip', async () => {
  const failureAt = async (ms) =>
    (await play([{ response: 'slow' }], { roundTripMs: () => ms })).steps[0].failure;
  expect(await failureAt(0)).toEqual({ cause: 'no-answer' });
  expect(await failureAt(5000)).toBeUndefined();
});

test('a cancel ends the wait at once, and no further step is sent', async () => {
  const startedAt = Date.now();
  const steps = [{ response: 'hang', deadlineMs: 60_000 }, {}, { always: true }];
  expect(await play(steps, { cancelAt: 700 })).toMatchObject({
    outcome: 'cancelled',
    sent: ['send 0'],
    endedAt: startedAt + 700,
  });
});

test('any plan ends, tells the truth, and sends only what it may', async () => {
  const maybe = (value, freq = 2) => fc.option(value, { nil: undefined, freq });
  const step = fc.record({
    effect: fc.constantFrom(undefined, undefined, 'idle', 'newer', 'down'),
    response: fc.constantFrom('ok', 'hang', 'fail', 'json'),
    deadlineMs: fc.integer({ min: 1, max: 70_000 }),
    verifyMs: maybe(fc.nat(20_000), 5),
    always: fc.boolean(),
    consent: fc.constantFrom(undefined, undefined, {}),
  });
  const options = fc.record({
    cancelAt: fc.oneof(fc.constant(undefined), fc.constant(undefined), fc.nat(5000)),
    journal: fc.record({ consentedSteps: fc.subarray([0, 1, 2, 3].map((at) => `step ${at}`)) }),
  });
  const seen = new Set();

  const property = fc.asyncProperty(
    fc.array(step, { maxLength: 4 }),
    options,
    async (steps, options) => {
      const { outcome, log, sent, consent } = await play(steps, options);
      const isAllowed = (id) => options.journal.consentedSteps.includes(id);
      seen.add(outcome);
      expect(outcome === 'settled').toBe(log.includes('read idle'));
      expect(new Set(sent).size).toBe(sent.length);
      if (outcome === 'needs-consent') expect(isAllowed(consent.stepId)).toBe(false);

      for (const line of sent) {
        const index = Number(line.split(' ')[1]);
        const before = log.slice(0, log.indexOf(line));
        expect(before.at(-1)).toBe(`save step ${index}`);
        expect(before).not.toContain('cancel');
        expect(before.findLast((it) => it.startsWith('read'))).not.toBe('read newer');
        if (steps[index].consent) expect(isAllowed(`step ${index}`)).toBe(true);
        if (!before.includes('read idle')) continue;
        seen.add('tidied up');
        expect(steps[index].always).toBe(true);
      }
    },
  );
  await fc.assert(property, { seed: 1, numRuns: 500 });
  expect([...seen].sort()).toEqual([
    'cancelled',
    'needs-consent',
    'settled',
    'still-running',
    'superseded',
    'tidied up',
    'unconfirmed',
  ]);
});

describe('a stop with a warning', () => {
  const text = { key: 'warning' };
  const stop = (stopWarning, journal?) =>
    play([{}], { journal, read: async () => session({ stopWarning }) });

  test('sends nothing until a loss is agreed to', async () => {
    const { outcome, consent, sent } = await stop({ text, isLoss: true });
    expect([outcome, consent.explanation, sent]).toEqual(['needs-consent', [text], []]);
    const agreed = await stop({ text, isLoss: true }, { consentedSteps: [consent.stepId] });
    expect(agreed.sent).toEqual(['send 0']);
  });

  test('goes out at once if nothing would be lost', async () => {
    expect((await stop({ text })).sent).toEqual(['send 0']);
  });
});
