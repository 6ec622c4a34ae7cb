import { afterEach, beforeEach, describe, expect, test, vi } from 'vitest';
import { ServerError } from '@/lib/model/failure';
import { unreadableSession } from '@/lib/model/snapshot';
import { hour, minute, second } from '@/lib/model/time';
import { autoRequest } from '@/lib/watch/auto-stop';
import { SessionStore } from '@/lib/watch/session-store';
import { call, session, thresholdsFor } from './support/snapshots.ts';

beforeEach(() => vi.useFakeTimers({ now: 0 }));
afterEach(() => vi.useRealTimers());

const asStored = (value) => value && JSON.parse(JSON.stringify(value));
const request = { action: 'stop', sessionId: 's', actorId: 's', runId: 'run 1' };
const unreadable = unreadableSession('s', '/', new ServerError({ cause: 'server-error' }));

function watching({ saved, autoStopS } = {}) {
  const site = { autoStopS };
  const deps = {
    rules: () => ({ thresholdsFor, afterS: site.autoStopS }),
    seesPrompts: () => true,
    onChange() {},
  };
  const store = new SessionStore(deps, asStored(saved));
  const view = () => store.view('s');
  /** Polls every 6 s, from one time to another, and inspects the session when that is due. */
  function watch(from, to = from, snapshot = session()) {
    for (let now = from; now <= to; now += 6 * second) {
      vi.setSystemTime(now);
      store.applyPoll([snapshot], now);
      if (store.inspectionsDue()[0]?.at <= now) {
        store.applySnapshot(snapshot, { startedAt: now, isInspection: true });
      }
    }
    return view().state;
  }
  const events = () => store.takeEvents().map(({ kind }) => kind);
  return { store, site, view, watch, events };
}

test('a hang is announced once, also across a restart of the worker', () => {
  const first = watching();
  expect(first.watch(0, 6 * minute)).toBe('stuck');
  expect(first.events()).toEqual(['incident']);

  const revived = watching({ saved: first.store.save() });
  expect(revived.watch(6.5 * minute, 8 * minute)).toBe('stuck');
  expect(revived.events()).toEqual([]);
});

test('polls alone never make a session stuck: they make it due for an inspection', () => {
  const { store, view } = watching();
  for (let now = 0; now < 10 * minute; now += 6 * second) {
    vi.setSystemTime(now);
    store.applyPoll([session()], now);
  }
  expect(view().state).toBe('slow');
  expect(store.inspectionsDue()).toEqual([{ id: 's', at: 5 * minute, isStop: false }]);
});

test('the session nearest its threshold comes first', () => {
  const { store } = watching();
  vi.setSystemTime(minute);
  const quietSince = (id, at) => ({ ...session({ progress: { at } }), id });
  store.applyPoll([quietSince('lively', minute), quietSince('quiet', 0)], minute);
  expect(store.unfinished()).toEqual(['quiet', 'lively']);
});

test('a lull in watching a stuck run neither ends nor repeats its incident', () => {
  const { watch, events } = watching();
  watch(0, 6 * minute);
  events();
  const unobserved = session({ progress: { observedAt: 0 } });
  expect(watch(6.1 * minute, 6.1 * minute, unobserved)).toBe('working');
  expect([watch(6.2 * minute), events()]).toEqual(['stuck', []]);

  watch(6.3 * minute, 12 * minute, session({ progress: { at: 6.3 * minute } }));
  expect(events()).toEqual(['incident']);
});

test('a restart of the worker resets no clock, even where only a mark shows progress', () => {
  const marked = session({ progress: { mark: 'same output' } });
  const first = watching();
  first.watch(0, 4.5 * minute, marked);
  const revived = watching({ saved: first.store.save() });
  expect(revived.watch(5 * minute, 5 * minute, marked)).toBe('stuck');
});

test('waking from sleep raises no alarm, and the clock then goes on', () => {
  const { watch, events } = watching();
  watch(0, minute);
  expect([watch(8 * hour), events()]).toEqual(['working', []]);
  expect(watch(8 * hour, 8 * hour + 4 * minute)).toBe('stuck');
});

test('time offline is not quiet time', () => {
  const { store, watch, view } = watching();
  watch(0, 114 * second);
  store.markOffline({ cause: 'unreachable' });
  expect(view().state).toBe('offline');
  expect(watch(150 * second)).toBe('working');
});

test("a session that can't be read keeps its run and its clock, until it is long gone", () => {
  const { store, watch, view, events } = watching();
  watch(0, 6 * minute);
  events();
  expect(watch(6.1 * minute, 7 * minute, unreadable)).toBe('offline');
  expect(view()).toMatchObject({ title: 'A session', actors: [{ runId: 'run 1' }] });
  expect([watch(7.1 * minute), events()]).toEqual(['stuck', []]);

  watch(hour, hour, unreadable);
  watch(13 * hour, 13 * hour, unreadable);
  expect(store.isBusy).toBe(false);
});

test('a Stop counts as ignored only on an inspection that began after its grace, of the same run', () => {
  const { store, watch, view } = watching();
  watch(0);
  store.expectStop('s', 's', second, 3 * second);
  vi.setSystemTime(9 * second);
  store.applySnapshot(session(), { startedAt: 3.9 * second, isInspection: true });
  store.applySnapshot(session());
  store.applyPoll([session()], 9 * second);
  expect(view().state).toBe('working');
  expect(watch(11 * second)).toBe('stuck');
  expect(watch(12 * second, 12 * second, session({ runId: 'run 2' }))).toBe('working');
});

test('a Stop gets the longer grace of a call that was not yet known when it was pressed', () => {
  const { store, watch } = watching();
  watch(0);
  store.expectStop('s', 's', second, 3 * second);
  const slowToStop = session({ calls: [call({ stopGraceMs: 30 * second })] });
  expect(watch(6 * second, 30 * second, slowToStop)).toBe('working');
  expect(watch(31 * second, 31 * second, slowToStop)).toBe('stuck');
});

test("a snapshot that lacks the run's id is shown with the last one known", () => {
  const { view, watch } = watching();
  watch(0);
  watch(6 * second, 6 * second, session({ runId: undefined }));
  expect(view().actors[0].runId).toBe('run 1');
});

test.each([false, true])(
  'a slow read does not undo a newer one (inspection: %s)',
  (isInspection) => {
    const { store, view } = watching();
    store.applySnapshot(session({ phase: 'idle' }), { startedAt: 1900 });
    store.applySnapshot(session(), { startedAt: 1000, isInspection });
    expect(view().state).toBe('idle');
  },
);

test('a session that is gone leaves nothing behind', () => {
  const { store, watch } = watching();
  watch(0);
  store.applyPoll([], second);
  expect([store.allViews(), store.unfinished(), store.save().records]).toEqual([[], [], []]);
});

test('what a model wrote is clipped, with no control characters', () => {
  const { store, watch } = watching();
  const wild = `a\u0000\u001b\u202e${'x'.repeat(1e6)}`;
  watch(0, 0, { ...session({ calls: [call({ tool: wild, args: wild })] }), title: wild });
  const shown = JSON.stringify(store.snapshot('s'));
  expect(shown.length).toBeLessThan(2700);
  expect(shown).not.toMatch(/\\u00|\u202e/);
});

test('a run that fails is announced, unless it was told to stop or was never seen to run', () => {
  const eventsAfter = (before) => {
    const watched = watching();
    before(watched);
    watched.watch(second, second, session({ phase: 'failed' }));
    return watched.events();
  };
  expect(eventsAfter(({ watch }) => watch(0))).toEqual(['failed']);
  expect(
    eventsAfter(({ watch, store }) => watch(0) && store.expectStop('s', 's', 0, 3000)),
  ).toEqual([]);
  const stopOf =
    (actorId) =>
    ({ watch, store }) =>
      watch(0) && store.saveJournal({ request: { ...request, actorId } });
  expect([eventsAfter(stopOf('s')), eventsAfter(stopOf('other'))]).toEqual([[], ['failed']]);
  expect(eventsAfter(() => {})).toEqual([]);
});

test.each([
  ['a skip', { request: { ...request, action: 'skip' }, outcome: 'settled', steps: [{}] }],
  ['a stop of an earlier run', { request, outcome: 'superseded', steps: [] }],
  ['a stop that sent nothing', { request, outcome: 'cancelled', steps: [] }],
])('a run that fails after %s is announced', (_, receipt) => {
  const { store, watch, events } = watching();
  watch(0);
  store.finishAction({ ...receipt, endedAt: 0 });
  watch(second, second, session({ phase: 'failed' }));
  expect(events()).toContain('failed');
});

test('a stop that works only later gets a true receipt then', () => {
  const { store, watch, view, events } = watching();
  watch(0);
  store.finishAction({
    request,
    outcome: 'still-running',
    steps: [{ id: 'abort' }],
    remarksOnceEnded: ['It may linger'],
    endedAt: 0,
  });
  expect(view()).toMatchObject({ state: 'stuck', receipt: { outcome: 'still-running' } });
  events();
  watch(30 * second, minute, session({ phase: 'idle' }));
  expect(view().receipt).toMatchObject({
    outcome: 'settled',
    headline: { key: 'outcome_ended_later' },
    remarks: ['It may linger'],
  });
  expect(events()).toEqual(['receipt']);
});

describe('auto-stop', () => {
  const stuckAt = 5 * minute;
  function stuck(options) {
    const watched = watching({ autoStopS: 60, ...options });
    watched.watch(0, stuckAt);
    return watched;
  }

  test('counts down from the alarm, leaving out a sleep', () => {
    const { view, watch } = stuck();
    expect(view().autoStopAt).toBe(stuckAt + minute);
    watch(stuckAt + hour);
    expect(view().autoStopAt).toBe(stuckAt + hour + minute);
  });

  test('gives the whole countdown when it is switched on late', () => {
    const { store, site, view, watch } = stuck({ autoStopS: undefined });
    watch(stuckAt, 20 * minute);
    expect(view().autoStopAt).toBeUndefined();
    site.autoStopS = 60;
    store.rejudge();
    expect(view().autoStopAt).toBe(21 * minute);
  });

  test('leaves a session that needs the user', () => {
    const { view, watch } = watching({ autoStopS: 60 });
    expect(watch(0, hour, session({ question: { text: '?' } }))).toBe('needs-you');
    expect(view().autoStopAt).toBeUndefined();
  });

  test('acts only on an inspection that began after the countdown, and that could see progress', () => {
    const { view, watch } = stuck();
    const due = stuckAt + minute;
    watch(stuckAt, due);
    expect(autoRequest(view(), due - 1)).toBeUndefined();
    expect(autoRequest(view(), due)).toMatchObject({ runId: 'run 1' });
    expect(watch(due, due, session({ progress: { at: 0, observedAt: stuckAt } }))).toBe('stuck');
    expect(autoRequest(view(), due)).toBeUndefined();
  });

  test.each([
    ['run 1', undefined],
    ['run 2', expect.any(Number)],
  ])('a cancel outlives the watcher, for that run alone: %s', (runId, autoStopAt) => {
    const first = stuck();
    first.store.cancelAutoStop('s');
    const saved = SessionStore.restore(asStored(first.store.memory()));
    const { view, watch } = watching({ saved, autoStopS: 60 });
    expect(watch(hour, hour, session({ runId }))).toBe('stuck');
    expect(view().autoStopAt).toEqual(autoStopAt);
  });

  test('says so when its third of an hour drops a countdown, and counts again an hour on', () => {
    const { store, view, watch, events } = stuck();
    events();
    for (const sessionId of ['a', 'b', 'c']) {
      expect(view().autoStopAt).toBeDefined();
      store.saveJournal({ request: { ...request, sessionId }, steps: [], automatic: true });
    }
    expect(events()).toEqual(['auto-stop-capped']);
    expect([view().autoStopAt, view().isAutoStopCapped]).toEqual([undefined, true]);
    watch(stuckAt, stuckAt + hour);
    expect(view().autoStopAt).toBe(stuckAt + hour + minute);
  });
});
