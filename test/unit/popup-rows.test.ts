import { expect, test } from 'vitest';
import { isAllQuiet, nextRows } from '@/components/popup/rows';

const session = (id, state, more) => ({ id, state, actors: [{ diagnosis: { state } }], ...more });
const server = (sessions, more) => ({ key: 'server', sessions, ...more });
const failure = { cause: 'server-error' };
const [a, b, c] = ['a', 'b', 'c'].map((id) => session(id, 'working'));

/** The ids of the rows, after each list of sessions has arrived in turn. */
const after = (isHeld, ...updates) =>
  updates
    .reduce((rows, sessions) => nextRows(rows, [server(sessions)], [], isHeld), [])
    .map(({ live: { session }, isGone }) => (isGone ? `(${session.id})` : session.id));

test('rows are worst first, but held ones keep their order', () => {
  const update = [session('new', 'stuck'), a, session('b', 'slow')];
  expect(after(false, [a, b], update)).toEqual(['new', 'b', 'a']);
  expect(after(true, [a, b], update)).toEqual(['a', 'b', 'new']);
});

test('a session that ends keeps its place only while it is held', () => {
  const update = [session('a', 'idle'), c];
  expect(after(true, [a, b, c], update, update)).toEqual(['a', '(b)', 'c']);
  expect(after(false, [a, b, c], update)).toEqual(['c']);
});

test('one that was stopped stays for its receipt, but an old receipt makes no row', () => {
  const stopped = session('a', 'idle', { receipt: {} });
  expect(after(false, [a], [stopped], [])).toEqual(['a']);
  expect(after(false, [stopped])).toEqual([]);
});

test('a failed run is listed, and what is dismissed goes even from under the pointer', () => {
  const failed = session('a', 'failed', { failedRun: {} });
  const offline = { ...b, state: 'offline', failure };
  expect(after(true, [failed, offline])).toEqual(['a', 'b']);
  expect(after(true, [failed, offline], [session('a', 'failed')])).toEqual([]);
});

test('an idle session is listed when it alone is unreadable, not when its server is', () => {
  const unreadable = [{ ...session('a', 'idle'), state: 'offline', failure }];
  expect(after(false, unreadable)).toEqual(['a']);
  expect(nextRows([], [server(unreadable, { failure })], [], false)).toEqual([]);
});

test('an outage is all quiet only if its server was idle', () => {
  expect(isAllQuiet([], [server([], { failure, wasBusy: true })])).toBe(false);
  expect(isAllQuiet([], [server([], { failure, wasBusy: false })])).toBe(true);
});

test('a server that answers and is not understood may be running anything', () => {
  const unread = server([], { failure: { cause: 'not-understood' }, wasBusy: false });
  expect(isAllQuiet([], [unread])).toBe(false);
});
