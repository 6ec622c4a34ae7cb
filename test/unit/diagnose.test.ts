import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { advance } from '@/lib/model/clock';
import { diagnose } from '@/lib/model/diagnose';
import { faultOf } from '@/lib/model/fault';
import { withSubagents } from '@/lib/model/snapshot';
import { minute, second } from '@/lib/model/time';
import { thresholdsOn } from '@/lib/storage/thresholds';
import { actor, call, settings, thresholdsFor } from './support/snapshots.ts';

const at = (now, subject, { keepWaiting, wasStopIgnored, ...clock } = {}, blind = []) =>
  diagnose(subject, {
    now,
    seenAt: now,
    inspectedAt: now,
    blind,
    thresholdsFor,
    keepWaiting,
    wasStopIgnored,
    clock: { progressAt: 0, ...clock },
  });

const declared = actor({ calls: [call({ timeoutMs: 10 * minute })] });
const delegating = (child) => actor({ calls: [call({ id: 'outer', tool: 'task', child })] });

test.each([
  ['a young call', 119 * second, actor(), {}, 'working'],
  ['2 min of quiet', 2 * minute, actor(), {}, 'slow'],
  ['5 min of quiet', 5 * minute, actor(), {}, 'stuck'],
  ['quiet inside a declared limit', 10 * minute + 29 * second, declared, {}, 'slow'],
  ['quiet past the limit and its grace', 10 * minute + 30 * second, declared, {}, 'stuck'],
  ['printing past the limit', 20 * minute, declared, { progressAt: 20 * minute }, 'working'],
  [
    'a limit that ran while the user was asked',
    12 * minute,
    declared,
    { askedAt: 11 * minute, progressAt: 11 * minute },
    'working',
  ],
  ['an ignored Stop', second, actor(), { wasStopIgnored: true }, 'stuck'],
  ['a known wait', 9 * minute, actor({ wait: { until: 10 * minute } }), {}, 'waiting'],
  ['a wait that never ended', 11 * minute, actor({ wait: { until: minute } }), {}, 'stuck'],
  ['Keep waiting', 6 * minute, actor(), { keepWaiting: { until: 7 * minute } }, 'waiting'],
  ['Keep waiting, run out', 7 * minute, actor(), { keepWaiting: { until: 7 * minute } }, 'stuck'],
  [
    'a run last looked at long ago',
    60 * minute,
    actor({ progress: { observedAt: minute } }),
    {},
    'working',
  ],
  [
    "the backend's thresholds",
    6 * minute,
    actor({ calls: [], thresholds: { stuckMs: 7 * minute } }),
    {},
    'slow',
  ],
  ["a subagent's declared limit", 9 * minute, delegating(declared), {}, 'slow'],
  [
    "a grandchild's question",
    60 * minute,
    delegating(delegating(actor({ question: { text: '?' } }))),
    {},
    'needs-you',
  ],
  ['a call left open', 60 * minute, actor({ phase: 'interrupted' }), {}, 'interrupted'],
])('%s', (_, now, subject, clock, state) => {
  expect(at(now, subject, clock).state).toBe(state);
});

describe("a call whose output can't be seen", () => {
  const unseen = (more) => actor({ calls: [call({ isOutputUnseen: true, ...more })] });

  test.each([
    ['young', 119 * second, {}, 'working', undefined],
    ['old', 2 * minute, {}, 'slow', 'quiet'],
    ['a day old', 24 * 60 * minute, {}, 'slow', 'quiet'],
    ['inside its timeout', 9 * minute, { timeoutMs: 10 * minute }, 'slow', 'quiet'],
    ['past its timeout', 11 * minute, { timeoutMs: 10 * minute }, 'stuck', 'overdue'],
    ["past the app's limit", 7 * minute, { thresholds: { stuckMs: 7 * minute } }, 'stuck', 'quiet'],
  ])('%s', (_, now, more, state, reason) => {
    const diagnosis = at(now, unseen(more));
    expect([diagnosis.state, diagnosis.reason]).toEqual([state, reason]);
  });

  test("a model that can't be followed is slow, and no more", () => {
    const model = actor({ calls: [], isOutputUnseen: true });
    expect(at(60 * minute, model)).toMatchObject({ state: 'slow', isUnseen: true });
  });

  test('with no limit, no inspection is ever due', () => {
    expect(at(3 * minute, unseen()).stuckAt).toBeUndefined();
  });

  test.each([
    ['its tool', { tools: { bash: { stuckS: 10 } } }, 'stuck'],
    ['the site', { sites: { 'http://a': { stuckS: 10 } } }, 'slow'],
  ])("past the user's threshold for %s", (_, chosen, state) => {
    const now = 6 * minute;
    const diagnosis = diagnose(unseen(), {
      ...{ now, seenAt: now, inspectedAt: now, blind: [], clock: { progressAt: 0 } },
      thresholdsFor: thresholdsOn({ ...settings, ...chosen }, 'http://a'),
    });
    expect(diagnosis.state).toBe(state);
  });
});

describe('a run that is in doubt', () => {
  const doubt = { title: 'Hung, or asking you', text: 'Reload to find out.' };

  test.each([
    ['young', minute, {}, {}, 'working', undefined],
    ['silent', 60 * minute, {}, {}, 'slow', doubt],
    ['keeping its server from answering', second, { isBlocking: true }, {}, 'slow', doubt],
    [
      'after Keep waiting',
      6 * minute,
      {},
      { keepWaiting: { until: 7 * minute } },
      'waiting',
      undefined,
    ],
    ['ignoring a Stop', 6 * minute, {}, { wasStopIgnored: true }, 'stuck', undefined],
  ])('%s', (_, now, more, clock, state, shown) => {
    const diagnosis = at(now, actor({ doubt, ...more }), clock);
    expect([diagnosis.state, diagnosis.doubt]).toEqual([state, shown]);
  });

  test("Continue doesn't tell the model to get round the call", () => {
    expect(faultOf(at(6 * minute, actor({ doubt }))).kind).toBe('stall');
  });
});

test('time asleep is not quiet time, and does not run out a limit', () => {
  const night = [[minute, 600 * minute]];
  expect(at(600 * minute, actor(), {}, night)).toMatchObject({
    state: 'working',
    quietSince: 599 * minute,
  });
  expect(at(600 * minute, declared, {}, night).state).toBe('working');
});

test('of several subagents, the quietest is the blocker', () => {
  const child = (id, last) =>
    call({ id, child: actor({ calls: [call({ id: `in ${id}` })], progress: { at: last } }) });
  expect(at(minute, actor({ calls: [child('busy', minute), child('hung', 0)] })).call.id).toBe(
    'in hung',
  );
});

test("a tool's threshold comes before a site's, and a site's before the backend's", () => {
  const chosen = {
    ...settings,
    tools: { bash: { stuckS: 1 } },
    sites: { 'http://a': { slowS: 2, stuckS: 3 } },
  };
  const thresholds = { slowMs: 9 * minute, stuckMs: 1 };
  expect(thresholdsOn(chosen, 'http://a')('bash', thresholds)).toEqual({
    slowMs: 2000,
    stuckMs: 1000,
    isPerTool: true,
  });
  expect(thresholdsOn(chosen, 'http://b')('read', thresholds)).toEqual({
    slowMs: 9 * minute,
    stuckMs: 5 * minute,
    isPerTool: false,
  });
});

describe('for any run', () => {
  const now = 60 * minute;
  const time = fc.integer({ min: 0, max: now });
  const maybe = (value, freq = 2) => fc.option(value, { nil: undefined, freq });
  const runs = (depth) =>
    fc.record({
      phase: fc.constant('running'),
      progress: fc.record({ at: maybe(time), mark: maybe(fc.string()), observedAt: maybe(time) }),
      wait: maybe(fc.record({ until: time.map((ms) => ms * 2) })),
      calls: fc.array(
        fc.record({
          tool: fc.constant('tool'),
          args: fc.constant(''),
          startedAt: time,
          timeoutMs: maybe(time),
          child: depth > 0 ? maybe(runs(depth - 1)) : fc.constant(undefined),
        }),
        { maxLength: 3 },
      ),
    });
  const clocks = fc.record({
    progressAt: time,
    wasStopIgnored: fc.boolean(),
    keepWaiting: maybe(time.map((ms) => ({ until: ms * 2 }))),
  });
  const blinds = fc.array(fc.tuple(time, time), { maxLength: 1 });
  const holds = (...parts) => fc.assert(fc.property(...parts), { seed: 1, numRuns: 1000 });
  const severity = ({ state }) => ({ slow: 1, stuck: 2 })[state] ?? 0;

  test('progress never makes the state worse', () => {
    holds(runs(2), clocks, blinds, time, (run, clock, blind, gain) => {
      const later = { ...clock, progressAt: Math.min(now, clock.progressAt + gain) };
      expect(severity(at(now, run, later, blind))).toBeLessThanOrEqual(
        severity(at(now, run, clock, blind)),
      );
    });
  });

  test('it is never stuck while the user is being asked, and the clock waits', () => {
    holds(runs(2), clocks, fc.nat(), (run, clock, pick) => {
      const members = withSubagents(run);
      members[pick % members.length].question = { text: '?' };
      expect(at(now, run, clock).state).toBe('needs-you');
      expect(advance(clock, run, now).progressAt).toBe(now);
    });
  });

  test('its clock never runs backwards or ahead', () => {
    holds(runs(2), clocks, (run, clock) => {
      const { progressAt } = advance(clock, run, now);
      expect(progressAt).toBeGreaterThanOrEqual(clock.progressAt);
      expect(progressAt).toBeLessThanOrEqual(now);
    });
  });
});

test('silence is an alarm only once the session itself has been inspected', () => {
  const now = 6 * minute;
  const options = { now, seenAt: now, blind: [], thresholdsFor, clock: { progressAt: 0 } };
  expect(diagnose(actor(), { ...options, inspectedAt: 4 * minute })).toMatchObject({
    state: 'slow',
    stuckAt: 5 * minute,
  });
  expect(diagnose(actor(), { ...options, inspectedAt: 5 * minute }).state).toBe('stuck');
});

test("a tool's own threshold holds inside a declared limit, and a site's does not", () => {
  const now = 2 * minute;
  const stateWith = (chosen) =>
    diagnose(declared, {
      now,
      seenAt: now,
      inspectedAt: now,
      blind: [],
      clock: { progressAt: 0 },
      thresholdsFor: thresholdsOn({ ...settings, ...chosen }, 'http://a'),
    }).state;
  expect(stateWith({ tools: { bash: { stuckS: 60 } } })).toBe('stuck');
  expect(stateWith({ sites: { 'http://a': { stuckS: 60 } } })).toBe('slow');
});

test.each([
  ['computes', 29 * minute, 29 * minute, {}, ['slow', 'computing']],
  [
    'computes past its own limit',
    9 * minute,
    9 * minute,
    { timeoutMs: minute },
    ['slow', 'computing'],
  ],
  ['paused a moment ago', 20 * minute, 19 * minute, {}, ['slow', 'quiet']],
  ['stopped computing long ago', 20 * minute, 15 * minute, {}, ['stuck', 'quiet']],
  ['never computed', 5 * minute, undefined, {}, ['stuck', 'quiet']],
  ['has computed for half an hour', 30 * minute, 30 * minute, {}, ['stuck', 'quiet']],
])('a silent call that %s', (_, now, busyAt, more, expected) => {
  const { state, reason } = at(now, actor({ calls: [call({ vitals: { busyAt }, ...more })] }));
  expect([state, reason]).toEqual(expected);
});
