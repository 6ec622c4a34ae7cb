import { expect, test } from 'vitest';
import { Episode } from './simulation/episode.ts';
import { simulate } from './simulation/simulate.ts';

test('600 runs with faults: no false alarm, false success, wrong stop or lost prompt', async () => {
  await simulate(600);
});

test.each([
  ["the app's Stop is read after the next run has shown", 703863823],
  ["the app's Stop starts a queued prompt, on a server whose clock is off", 703863850],
  ["a page is lost on the way back to a run's prompt", 703863666],
  ["the app's Stop is slow to arrive, and the next run's id is late", 705448332],
  ['a page is lost, and the same call then stays out', 705448463],
  ['the link is so slow that the run after a Stop has no id yet', 705448568],
  ['a few more words are written while the stream is dead', 801000077],
  ['a reply has the timestamp of its prompt', 703863956],
  ["the app's Stop is read after the next run has got its id", 715262288],
  ["a run is replaced while a stop's read pages back to its prompt", 715262595],
  ['the server comes back, with a new run, during a stop on the last good reading', 715262639],
  ['the same, for a run whose id is known', 715262730],
  ["a reply is as long as the last run's, and the worker is ended", 717231823],
  ["the link gets faster while the app's Stop is on its way", 900000548],
  ["the next run begins while a settle's scratch session opens", 910000561],
  ['the next run begins just after a click that names none, on a clock that is off', 910001063],
  ["the worker is ended as it clears the queue, and the next can't read the server", 749810158],
])('a rare episode: %s', async (_, seed) => {
  const tally = { counts: {}, violations: [], races: [] };
  await new Episode(seed, tally).play();
  expect(tally.violations).toEqual([]);
});
