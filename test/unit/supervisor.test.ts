import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { ServerError } from '@/lib/model/failure';
import { unreadableSession } from '@/lib/model/snapshot';
import { hour, minute, second } from '@/lib/model/time';
import { isBusy, needsWatching, worthKeeping } from '@/lib/supervisor/lifetime';
import { newSession } from '@/lib/supervisor/state';
import { call, session } from './support/snapshots.ts';
import { asStored, Supervised } from './support/supervised.ts';

const request = { action: 'stop', sessionId: 's', actorId: 's', runId: 'run 1' };
const unreadable = unreadableSession('s', '/', new ServerError({ cause: 'server-error' }));

describe('an alarm', () => {
  test('comes once for a hang, also across a restart of the worker', () => {
    const first = new Supervised();
    expect([first.watch(0, 6 * minute), first.notices()]).toEqual(['stuck', ['stuck']]);
    const revived = first.revived();
    expect([revived.watch(6.5 * minute, 8 * minute), revived.notices()]).toEqual(['stuck', []]);
  });

  test('never rests on polls alone: they make the session due for an inspection', () => {
    const it = new Supervised();
    for (; it.now < 10 * minute; it.now += 6 * second) it.poll(session());
    expect([it.view.state, it.wake]).toEqual(['slow', { at: 5 * minute, isUrgent: false }]);
  });

  test('is neither ended nor repeated by a lull in watching', () => {
    const it = new Supervised();
    it.watch(0, 6 * minute);
    it.notices();
    const unobserved = session({ progress: { observedAt: 0 } });
    expect(it.watch(6.1 * minute, 6.1 * minute, unobserved)).toBe('working');
    expect([it.watch(6.2 * minute), it.notices()]).toEqual(['stuck', []]);

    it.watch(6.3 * minute, 12 * minute, session({ progress: { at: 6.3 * minute } }));
    expect(it.notices()).toEqual(['stuck']);
  });

  test('is not put off by a restart of the worker, even where only a mark shows progress', () => {
    const marked = session({ progress: { mark: 'same output' } });
    const first = new Supervised();
    first.watch(0, 4.5 * minute, marked);
    expect(first.revived().watch(5 * minute, 5 * minute, marked)).toBe('stuck');
  });

  test('is not raised by waking from sleep, and the clock then goes on', () => {
    const it = new Supervised();
    it.watch(0, minute);
    expect([it.watch(8 * hour), it.notices()]).toEqual(['working', []]);
    expect(it.watch(8 * hour, 8 * hour + 4 * minute)).toBe('stuck');
  });

  test('counts no time offline', () => {
    const it = new Supervised();
    it.watch(0, 114 * second);
    expect(it.send({ type: 'offline', failure: { cause: 'unreachable' } })).toBe('offline');
    expect(it.watch(150 * second)).toBe('working');
  });
});

describe('a reading', () => {
  test('that fails keeps the run and its clock, until the session is long gone', () => {
    const it = new Supervised();
    it.watch(0, 6 * minute);
    it.notices();
    expect(it.watch(6.1 * minute, 7 * minute, unreadable)).toBe('offline');
    expect(it.view).toMatchObject({ title: 'A session', actors: [{ runId: 'run 1' }] });
    expect([it.watch(7.1 * minute), it.notices()]).toEqual(['stuck', []]);

    it.watch(hour, hour, unreadable);
    it.watch(13 * hour, 13 * hour, unreadable);
    expect(isBusy(it.state)).toBe(false);
  });

  test("that lacks the run's id is shown with the last one known", () => {
    const it = new Supervised();
    it.watch(0);
    it.watch(6 * second, 6 * second, session({ runId: undefined }));
    expect(it.view.actors[0].runId).toBe('run 1');
  });

  test.each(['poll', 'inspect'])('that was slow does not undo a newer one: %s', (how) => {
    const it = new Supervised();
    it.poll(session({ phase: 'idle' }), 1900);
    expect(it[how](session(), 1000)).toBe('idle');
  });

  test('that leaves out a session which was asked for leaves nothing of it', () => {
    const it = new Supervised();
    it.watch(0);
    it.send({ type: 'absent', polledAt: second, wasWanted: true });
    expect([it.view, asStored(it.state)]).toEqual([undefined, newSession()]);
  });

  test('is clipped, with no control characters', () => {
    const it = new Supervised();
    const wild = `a\u0000\u001b\u202e${'x'.repeat(1e6)}`;
    it.watch(0, 0, { ...session({ calls: [call({ tool: wild, args: wild })] }), title: wild });
    const shown = JSON.stringify(it.state.seen.snapshot);
    expect(shown.length).toBeLessThan(2700);
    expect(shown).not.toMatch(/\\u00|\u202e/);
  });
});

describe("the app's own Stop", () => {
  test('counts as ignored only on an inspection that began after its grace, of the same run', () => {
    const it = new Supervised();
    it.watch(0);
    it.pressStop(second);
    it.now = 9 * second;
    it.inspect(session(), 3.9 * second);
    it.send({ type: 'reading', session: session() });
    expect(it.poll(session())).toBe('working');
    expect(it.watch(11 * second)).toBe('stuck');
    expect(it.watch(12 * second, 12 * second, session({ runId: 'run 2' }))).toBe('working');
  });

  test('gets the longer grace of a call that was not yet known when it was pressed', () => {
    const it = new Supervised();
    it.watch(0);
    it.pressStop(second);
    const slowToStop = session({ calls: [call({ stopGraceMs: 30 * second })] });
    expect(it.watch(6 * second, 30 * second, slowToStop)).toBe('working');
    expect(it.watch(31 * second, 31 * second, slowToStop)).toBe('stuck');
  });

  test.each([
    ['was under way, unseen', 5 * second, 'stuck'],
    ['began after it', 10.05 * second, 'working'],
  ])('is held against a newer run only if that %s', (_, startedAt, state) => {
    const it = new Supervised();
    it.watch(0);
    it.pressStop(10 * second);
    const newer = session({ runId: 'run 2', startedAt, calls: [], progress: { at: 11 * second } });
    expect(it.watch(11 * second, 20 * second, newer)).toBe(state);
  });
});

describe('a run that fails', () => {
  const forceStop = (it, more?) => it.send({ type: 'request', request: { ...request, ...more } });
  const noticesAfter = (before) => {
    const it = new Supervised();
    it.watch(0);
    before(it);
    it.watch(second, second, session({ phase: 'failed' }));
    if (it.state.journal) it.finish('settled');
    return it.notices();
  };

  test.each([
    ['nothing', () => {}],
    ["another actor's stop", (it) => forceStop(it, { actorId: 'other' })],
    ['a skip', (it) => [forceStop(it, { action: 'skip' }), it.finish('settled')]],
    [
      'a stop of an earlier run',
      (it) => [forceStop(it, { runId: '0' }), it.finish('superseded', [])],
    ],
    ['a stop that sent nothing', (it) => [forceStop(it), it.finish('cancelled', [])]],
  ])('after %s is announced', (_, before) => {
    expect(noticesAfter(before)).toEqual(['failed']);
  });

  test.each([
    ["the app's Stop", (it) => it.pressStop(0)],
    ['Force stop', forceStop],
    ['it was forgotten', (it) => Object.assign(it, { state: newSession() })],
  ])('after %s is not', (_, before) => {
    expect(noticesAfter(before)).toEqual([]);
  });
});

test('a stop that works only later gets a true receipt then', () => {
  const it = new Supervised();
  it.watch(0);
  it.send({ type: 'request', request });
  it.finish('still-running', undefined, { remarksOnceEnded: ['It may linger'] });
  expect(it.view).toMatchObject({ state: 'stuck', receipt: { outcome: 'still-running' } });
  it.take();
  it.watch(30 * second, minute, session({ phase: 'idle' }));
  const headline = { key: 'outcome_ended_later' };
  const receipt = { outcome: 'settled', headline, remarks: ['It may linger'] };
  expect([it.view, it.take('entry')]).toMatchObject([{ receipt }, [{ receipt }]]);
});

describe('auto-stop', () => {
  const stuckAt = 5 * minute;
  const dueAt = stuckAt + minute;
  function stuck(rules?, snapshot = session()) {
    const it = new Supervised({ autoStopMs: minute, ...rules });
    it.watch(0, stuckAt, snapshot);
    return it;
  }
  const actions = (it) => it.take('act').map(({ journal }) => journal.request.action);

  test('counts down from the alarm, leaving out a sleep', () => {
    const it = stuck();
    expect(it.view.autoStopAt).toBe(dueAt);
    it.watch(stuckAt + hour);
    expect(it.view.autoStopAt).toBe(dueAt + hour);
  });

  test('gives the whole countdown when it is switched on late', () => {
    const it = stuck({ autoStopMs: undefined });
    it.watch(stuckAt, 20 * minute);
    expect(it.view.autoStopAt).toBeUndefined();
    it.rules.autoStopMs = minute;
    it.send({ type: 'tick' });
    expect(it.view.autoStopAt).toBe(21 * minute);
  });

  test.each([
    ['needs the user', { question: { text: '?' } }],
    ['may not be hung', { doubt: {} }],
    ['would lose something by a stop', { stopWarning: { isLoss: true } }],
    ["can't be looked at once more", { isBlocking: true }],
  ])('leaves a run that %s', (_, more) => {
    const it = stuck({ carriesOn: true }, session(more));
    it.watch(stuckAt, hour, session(more));
    expect([it.view.autoStopAt, actions(it)]).toEqual([undefined, []]);
  });

  test('acts only on an inspection that began after the countdown, and that could see progress', () => {
    const it = stuck();
    it.watch(stuckAt, dueAt - second);
    it.now = dueAt;
    it.inspect(session(), dueAt - 1);
    it.poll(session());
    it.send({ type: 'tick' });
    it.inspect(unreadable);
    expect(it.inspect(session({ progress: { at: 0, observedAt: stuckAt } }))).toBe('stuck');
    expect(actions(it)).toEqual([]);
    it.watch(dueAt, dueAt + 6 * second);
    expect(it.take('act')).toMatchObject([
      { counts: false, journal: { policy: 'auto-stop', request } },
    ]);
  });

  test('is called off by a Cancel that comes as it begins', () => {
    const it = stuck();
    it.watch(stuckAt, dueAt);
    expect(actions(it)).toEqual(['stop']);
    it.send({ type: 'cancel-auto-stop', actorId: 's' });
    expect(it.take('cancel')).toHaveLength(1);
  });

  test.each([
    ['run 1', undefined],
    ['run 2', expect.any(Number)],
  ])('stays cancelled after a restart, for that run alone: %s', (runId, autoStopAt) => {
    const first = stuck();
    first.send({ type: 'cancel-auto-stop', actorId: 's' });
    const it = first.revived(true);
    expect(it.watch(hour, hour, session({ runId }))).toBe('stuck');
    expect(it.view.autoStopAt).toEqual(autoStopAt);
  });

  test('is not held back by the cap, which only keeps Carry on from following it', () => {
    const it = stuck();
    Object.assign(it.rules, { isCapped: true, carriesOn: true });
    it.send({ type: 'tick' });
    expect(it.view).toMatchObject({
      autoStopAt: dueAt,
      autoAction: 'stop',
      isAutoStopCapped: true,
    });
    it.watch(stuckAt, dueAt + minute);
    expect(it.take('act')).toMatchObject([{ counts: false, journal: { policy: 'auto-stop' } }]);
  });

  describe('with Carry on', () => {
    const skippable = (skip) => session({ calls: [call({ skip })] });

    test.each([
      ['skips a call that can be failed alone', {}, 'skip'],
      ['stops the run where a skip would hit other calls', { confirm: {} }, 'stop'],
    ])('%s', (_, skip, action) => {
      const it = stuck({ carriesOn: true }, skippable(skip));
      it.watch(stuckAt, dueAt, skippable(skip));
      expect(actions(it)).toEqual([action]);
    });

    test('stops after a skip that had no effect, and counts the two as one', () => {
      const it = stuck({ carriesOn: true }, skippable({}));
      it.watch(stuckAt, dueAt, skippable({}));
      it.finish('still-running');
      expect(it.notices()).toEqual(['stuck']);
      it.watch(dueAt, dueAt + minute, skippable({}));
      expect(it.take('act')).toMatchObject([{ counts: false, journal: { request } }]);
    });

    test.each([
      ['sends a Continue after its stop', {}, {}, ['continue']],
      ['sends none where the backend has none', { canContinue: false }, {}, []],
      ["sends none that would lack the run's tools", {}, { cannotContinue: {} }, []],
    ])('%s', (_, rules, more, sent) => {
      const it = stuck({ carriesOn: true, ...rules });
      it.watch(stuckAt, dueAt);
      it.send({ type: 'journal', journal: { ...it.state.journal, steps: [{ id: 'abort' }] } });
      const atRest = session({ phase: 'idle', calls: [], ...more });
      it.poll(atRest);
      it.finish('settled');
      it.take();
      it.watch(dueAt, dueAt + minute, atRest);
      expect(actions(it)).toEqual(sent);
      if (rules.canContinue === false) expect(needsWatching(it.state.actors, it.now)).toBe(false);
    });
  });
});

test.each([
  ['waits behind it', 1, ['stop']],
  ['has begun it', 0, []],
])("Keep stopped stops a run only if the user's prompt %s", (_, queuedPrompts, sent) => {
  const it = new Supervised();
  it.watch(0, 0, session({ phase: 'idle' }));
  it.send({ type: 'keep-stopped', actorId: 's' });
  it.send({ type: 'app-prompt', actorId: 's', at: second });
  it.watch(2 * second, 20 * second, session({ runId: 'run 2', queuedPrompts }));
  expect(it.take('act').map(({ journal }) => journal.request.action)).toEqual(sent);
});

describe('whatever happens', () => {
  const snapshot = fc
    .record({
      phase: fc.constantFrom('running', 'running', 'idle', 'failed'),
      runId: fc.constantFrom('run 1', 'run 1', 'run 2', undefined),
      earlyEnd: fc.constantFrom(undefined, { kind: 'empty', id: 'end' }),
      calls: fc.constant([call({ args: 'command: secret' })]),
      totals: fc.constantFrom(undefined, { cost: 1 }, { cost: 4, isPartial: true }, { cost: 5 }),
    })
    .map((actor) => ({ ...session(actor), title: 'secret' }));
  const choice = fc.oneof(
    fc.record({
      type: fc.constantFrom('keep-waiting', 'cancel-auto-stop', 'dismiss', 'dismiss-outage'),
      actorId: fc.constant('s'),
    }),
    fc.record({
      type: fc.constantFrom('keep-stopped', 'tell-when-done'),
      actorId: fc.constantFrom('s', undefined),
    }),
  );
  const happening = fc.oneof(
    { weight: 6, arbitrary: snapshot.map((it) => (to) => to.inspect(it)) },
    { weight: 2, arbitrary: choice.map((event) => (to) => to.send(event)) },
    fc.constantFrom(
      (to) => to.pressStop(to.now),
      (to) => to.send({ type: 'app-prompt', actorId: 's', at: to.now }),
      (to) => to.send({ type: 'request', request }),
      (to) => to.send({ type: 'offline', failure: { cause: 'unreachable' } }),
    ),
    {
      weight: 2,
      arbitrary: fc
        .constantFrom('settled', 'still-running', 'cancelled')
        .map((outcome) => (to) => to.state.journal && to.finish(outcome)),
    },
  );
  const story = fc.array(fc.tuple(happening, fc.constantFrom(0, second, 20 * second)), {
    maxLength: 60,
    size: 'max',
  });
  const rules = {
    autoStopMs: second,
    carriesOn: true,
    budget: { costUsd: 5 },
    thresholdsFor: () => ({ slowMs: 1, stuckMs: 2 }),
  };
  const always = (check) => fc.assert(fc.property(story, check), { seed: 1, numRuns: 150 });

  function play(happenings, between) {
    const it = new Supervised(rules);
    return happenings.map(([happen, waitMs]) => {
      it.now += waitMs;
      happen(it);
      const outcome = asStored([it.view, it.wake, it.effects.splice(0)]);
      it.state = between(it.state, it.now);
      return outcome;
    });
  }

  test('storing and reloading between any two events changes no decision', () => {
    always((happenings) => {
      expect(play(happenings, asStored)).toEqual(play(happenings, (state) => state));
    });
  });

  test('a step changes nothing that it is given', () => {
    const freeze = (value) => {
      if (value instanceof Object) Object.values(Object.freeze(value)).forEach(freeze);
      return value;
    };
    always((happenings) => void expect(() => play(happenings, freeze)).not.toThrow());
  });

  test('no title or command is stored on the disk', () => {
    always((happenings) => {
      play(happenings, (state, now) => {
        expect(JSON.stringify(worthKeeping(state.actors, now))).not.toContain('secret');
        return state;
      });
    });
  });
});

test.each([
  ['npm run dev', 'prompt_skipped_serving'],
  ['make', undefined],
])('a skip of %s tells the model: %s', (command, note) => {
  const it = new Supervised({ autoStopMs: second, carriesOn: true });
  it.watch(0, 6 * minute, session({ calls: [call({ args: `command: ${command}`, skip: {} })] }));
  expect(it.state.journal.request).toMatchObject({ action: 'skip', input: note });
});

describe('a spin', () => {
  const carriesOn = { autoStopMs: 10 * second, carriesOn: true };
  const loopOf = (kind, size, more) => ({
    kind,
    id: kind,
    sample: '',
    rounds: size,
    size,
    ...more,
  });

  /** Shows one more round of a loop every 2 s, until `to` or until Unstick acts. */
  function spin(it, to, snapshotAt) {
    const states = new Set();
    for (; it.now <= to && !it.state.journal; it.now += 2 * second) {
      states.add(it.inspect(snapshotAt(5 + it.now / (2 * second), it.now)));
    }
    return [...states];
  }
  const inRun = (kind) => (size, at) =>
    session({ calls: [], progress: { at }, loop: loopOf(kind, size) });
  const acrossRuns = (size, at) => {
    const span = { from: at - 6 * second, to: at };
    const phase = size % 2 ? 'running' : 'idle';
    const loop = loopOf('runs', size - 2, { span });
    return session({ phase, runId: `${Math.ceil(size / 2)}`, calls: [], progress: { at }, loop });
  };

  test.each([
    ['replies', undefined],
    ['calls', 'continue'],
  ])('of %s is stopped, and then Carry on would: %s', (kind, next) => {
    const it = new Supervised(carriesOn);
    spin(it, 10 * minute, inRun(kind));
    expect(it.state.journal.request.action).toBe('stop');
    it.finish('settled');
    it.inspect(session({ phase: 'idle', calls: [] }));
    expect(it.state.journal?.request.action).toBe(next);
  });

  test('that ends by itself with an empty answer is left to the user', () => {
    const it = new Supervised(carriesOn);
    spin(it, 4 * second, inRun('replies'));
    const earlyEnd = { kind: 'empty', id: 'last', at: it.now, loop: 'replies' };
    it.watch(it.now, 2 * minute, session({ phase: 'idle', calls: [], earlyEnd }));
    expect([it.view.continueOffer.fault.kind, it.take('act')]).toEqual(['spinning', []]);
  });

  test('is told once, though odd results interrupt it', () => {
    const it = new Supervised();
    const odd = (at) => session({ calls: [], progress: { at } });
    spin(it, 10 * minute, (size, at) => (size % 10 ? inRun('calls')(size, at) : odd(at)));
    expect(it.notices()).toEqual(['stuck']);
  });

  test('across runs is one state and one notice, and nothing is done unasked', () => {
    const it = new Supervised(carriesOn);
    expect(spin(it, 5 * minute, acrossRuns)).toEqual(['slow', 'stuck']);
    expect([it.state.journal, it.notices()]).toEqual([undefined, ['stuck']]);
    expect(it.watch(it.now, it.now + 2 * minute, acrossRuns(200, it.now))).toBe('idle');
    expect(needsWatching(it.state.actors, it.now)).toBe(false);
  });

  test('across runs ends with Keep stopped, which stops the next run', () => {
    const it = new Supervised();
    spin(it, 10 * second, acrossRuns);
    it.send({ type: 'keep-stopped', actorId: 's' });
    spin(it, minute, acrossRuns);
    expect(it.state.journal).toMatchObject({ policy: 'keep-stopped', request: { action: 'stop' } });
  });

  test('across runs that the user accepts stays accepted', () => {
    const it = new Supervised();
    spin(it, 10 * second, acrossRuns);
    it.send({ type: 'keep-waiting', actorId: 's' });
    expect(spin(it.revived(true), 0, acrossRuns)).toEqual(['working']);
    expect(spin(it, 20 * minute, acrossRuns)).toEqual(['working', 'idle']);
  });

  test("is none if the runs are the user's own prompts", () => {
    const it = new Supervised();
    const prompted = (size, at) => {
      if (size % 2) it.send({ type: 'app-prompt', actorId: 's', at });
      return acrossRuns(size, at);
    };
    expect(spin(it, minute, prompted)).toEqual(['working', 'idle']);
  });
});
