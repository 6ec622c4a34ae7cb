import { expect, test } from 'vitest';
import { hour, minute, second } from '@/lib/time';
import { autoStopTime } from '@/lib/watch/auto-stop';
import { Ledger } from '@/lib/watch/ledger';
import { call, limitsFor, session } from './support/snapshots.ts';

function watching(saved) {
  const ledger = new Ledger(() => limitsFor, saved && JSON.parse(JSON.stringify(saved)));
  const state = () => ledger.entries.get('s').actors[0].finding.state;
  /** Reads every 6 s, from one time to another. */
  const read = (from, to = from, snapshot = session()) => {
    for (let now = from; now <= to; now += 6 * second) ledger.absorbAll([snapshot], now, now);
    return state();
  };
  return { ledger, read, state };
}

test('a hang is news once, also across a restart of the worker', () => {
  const first = watching();
  expect(first.read(0, 6 * minute)).toBe('stuck');
  expect(first.ledger.takeNews()).toEqual([{ sessionId: 's', kind: 'incident' }]);

  const revived = watching(first.ledger.save());
  expect(revived.read(6.5 * minute, 8 * minute)).toBe('stuck');
  expect(revived.ledger.takeNews()).toEqual([]);
});

test('a lull in watching a stuck run neither ends nor repeats its incident', () => {
  const { ledger, read } = watching();
  read(0, 6 * minute);
  ledger.takeNews();
  ledger.dossier('s').incident.spared = true;
  expect(read(6.1 * minute, 6.1 * minute, session({ progress: { observedAt: 0 } }))).toBe(
    'working',
  );
  expect(read(6.2 * minute)).toBe('stuck');
  expect([ledger.takeNews(), ledger.dossier('s').incident.spared]).toEqual([[], true]);

  read(6.3 * minute, 12 * minute, session({ progress: { at: 6.3 * minute } }));
  expect(ledger.takeNews()).toHaveLength(1);
});

test('a restart of the worker resets no clock, even where only a mark shows progress', () => {
  const marked = session({ progress: { mark: 'same output' } });
  const first = watching();
  first.read(0, 4.5 * minute, marked);
  expect(watching(first.ledger.save()).read(5 * minute, 5 * minute, marked)).toBe('stuck');
});

test('waking from sleep raises no alarm, and the clock then goes on', () => {
  const { ledger, read } = watching();
  read(0, minute);
  expect(read(8 * hour)).toBe('working');
  expect(ledger.takeNews()).toEqual([]);
  expect(read(8 * hour, 8 * hour + 4 * minute)).toBe('stuck');
});

test('time offline is not quiet time', () => {
  const { ledger, read } = watching();
  read(0, 114 * second);
  ledger.noteOffline();
  expect(read(150 * second)).toBe('working');
});

test('a Stop counts as ignored only on a reading that began 3 s after it, of the same run', () => {
  const { ledger, read, state } = watching();
  read(0);
  ledger.dossier('s').clocks.s.stopPressedAt = second;
  ledger.absorbAll([session()], 3.9 * second, 9 * second);
  ledger.absorb(session(), 10 * second);
  expect(state()).toBe('working');
  expect(read(11 * second)).toBe('stuck');
  expect(read(12 * second, 12 * second, session({ runId: 'run 2' }))).toBe('working');
});

test('a slow reading does not undo a newer one', () => {
  const { ledger, state } = watching();
  ledger.absorb(session({ phase: 'idle' }), 2000, 1900);
  ledger.absorbAll([session()], 1000, 2100);
  expect(state()).toBe('idle');
});

test('a session that is gone leaves nothing behind', () => {
  const { ledger, read } = watching();
  read(0);
  ledger.absorbAll([], second, second);
  expect([ledger.entries.size, ledger.unfinished(), ledger.save().dossiers]).toEqual([0, [], []]);
});

test('what a model wrote is clipped, with no control characters', () => {
  const { ledger, read } = watching();
  const wild = `a\u0000\u001b\u202e${'x'.repeat(1e6)}`;
  read(0, 0, { ...session({ calls: [call({ tool: wild, args: wild })] }), title: wild });
  const shown = JSON.stringify(ledger.entries.get('s').session);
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
    dossier: { incident: { state, countedFrom: 10 * second, spared } },
    actors: [{ phase: 'running', finding: { state } }],
    blind: [],
    earlier: [],
    now: minute,
  };
  expect(autoStopTime({ ...situation, ...more })).toBe(expected);
});
