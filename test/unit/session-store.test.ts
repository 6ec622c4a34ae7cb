import { expect, test } from 'vitest';
import { autoStopTime } from '@/lib/background/watch/auto-stop';
import { SessionStore } from '@/lib/background/watch/session-store';
import { hour, minute, second } from '@/lib/model/time';
import { call, session, thresholdsFor } from './support/snapshots.ts';

function watching(saved) {
  const store = new SessionStore(() => thresholdsFor, saved && JSON.parse(JSON.stringify(saved)));
  const state = () => store.entries.get('s').actors[0].diagnosis.state;
  /** Reads every 6 s, from one time to another. */
  const read = (from, to = from, snapshot = session()) => {
    for (let now = from; now <= to; now += 6 * second) store.applyPoll([snapshot], now, now);
    return state();
  };
  return { store, read, state };
}

test('a hang is news once, also across a restart of the worker', () => {
  const first = watching();
  expect(first.read(0, 6 * minute)).toBe('stuck');
  expect(first.store.takeEvents()).toEqual([{ sessionId: 's', kind: 'incident' }]);

  const revived = watching(first.store.save());
  expect(revived.read(6.5 * minute, 8 * minute)).toBe('stuck');
  expect(revived.store.takeEvents()).toEqual([]);
});

test('a lull in watching a stuck run neither ends nor repeats its incident', () => {
  const { store, read } = watching();
  read(0, 6 * minute);
  store.takeEvents();
  store.record('s').incident.spared = true;
  expect(read(6.1 * minute, 6.1 * minute, session({ progress: { observedAt: 0 } }))).toBe(
    'working',
  );
  expect(read(6.2 * minute)).toBe('stuck');
  expect([store.takeEvents(), store.record('s').incident.spared]).toEqual([[], true]);

  read(6.3 * minute, 12 * minute, session({ progress: { at: 6.3 * minute } }));
  expect(store.takeEvents()).toHaveLength(1);
});

test('a restart of the worker resets no clock, even where only a mark shows progress', () => {
  const marked = session({ progress: { mark: 'same output' } });
  const first = watching();
  first.read(0, 4.5 * minute, marked);
  expect(watching(first.store.save()).read(5 * minute, 5 * minute, marked)).toBe('stuck');
});

test('waking from sleep raises no alarm, and the clock then goes on', () => {
  const { store, read } = watching();
  read(0, minute);
  expect(read(8 * hour)).toBe('working');
  expect(store.takeEvents()).toEqual([]);
  expect(read(8 * hour, 8 * hour + 4 * minute)).toBe('stuck');
});

test('time offline is not quiet time', () => {
  const { store, read } = watching();
  read(0, 114 * second);
  store.noteOffline();
  expect(read(150 * second)).toBe('working');
});

test('a Stop counts as ignored only on a reading that began 3 s after it, of the same run', () => {
  const { store, read, state } = watching();
  read(0);
  store.record('s').clocks.s.stopPressedAt = second;
  store.applyPoll([session()], 3.9 * second, 9 * second);
  store.applySnapshot(session(), 10 * second);
  expect(state()).toBe('working');
  expect(read(11 * second)).toBe('stuck');
  expect(read(12 * second, 12 * second, session({ runId: 'run 2' }))).toBe('working');
});

test('a slow reading does not undo a newer one', () => {
  const { store, state } = watching();
  store.applySnapshot(session({ phase: 'idle' }), 2000, 1900);
  store.applyPoll([session()], 1000, 2100);
  expect(state()).toBe('idle');
});

test('a session that is gone leaves nothing behind', () => {
  const { store, read } = watching();
  read(0);
  store.applyPoll([], second, second);
  expect([store.entries.size, store.unfinished(), store.save().records]).toEqual([0, [], []]);
});

test('what a model wrote is clipped, with no control characters', () => {
  const { store, read } = watching();
  const wild = `a\u0000\u001b\u202e${'x'.repeat(1e6)}`;
  read(0, 0, { ...session({ calls: [call({ tool: wild, args: wild })] }), title: wild });
  const shown = JSON.stringify(store.entries.get('s').session);
  expect(shown.length).toBeLessThan(2500);
  expect(shown).not.toMatch(/\\u00|\u202e/);
});

test.each([
  ['a stuck session', {}, 70 * second],
  ['with auto-stop off', { afterS: undefined }, undefined],
  ['one that needs the user', { state: 'needs-you' }, undefined],
  ['one that was spared', { spared: true }, undefined],
  ['after a sleep', { blind: [[20 * second, 50 * second]] }, 100 * second],
  ['after three in an hour', { earlier: [0, 1, 2] }, undefined],
  ['after three, one of them long ago', { earlier: [-hour, 1, 2] }, 70 * second],
])('auto-stop: %s', (_, { state = 'stuck', spared, ...more }, expected) => {
  const situation = {
    afterS: 60,
    record: { incident: { state, countedFrom: 10 * second, spared } },
    actors: [{ phase: 'running', diagnosis: { state } }],
    blind: [],
    earlier: [],
    now: minute,
  };
  expect(autoStopTime({ ...situation, ...more })).toBe(expected);
});
