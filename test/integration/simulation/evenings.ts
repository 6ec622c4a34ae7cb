import fc from 'fast-check';
import { expect } from 'vitest';
import { minute } from '@/lib/model/time';
import { pass } from '../harness/world.ts';
import { Evening, move, setting } from './moves.ts';
import { brokenPromises } from './promises.ts';
import { createRandom } from './random.ts';

/** Each must happen at least this often in 1,000 runs, or the checks would pass for want of cases. */
const leastCounts = {
  'decisions: stop': 30,
  'decisions: force': 20,
  'decisions: cancel': 5,
  'automatic Continues': 40,
  "the user's Continues": 5,
  'checked: /abort': 40,
  'stops by Keep stopped': 1,
  'stops at the budget': 20,
  'ends that had to be announced': 30,
};

async function playEvening(options, moves, count) {
  const evening = new Evening(options);
  const { random } = Math;
  const { between } = createRandom(1);
  Math.random = () => between(0, 999) / 1000;
  try {
    await evening.addUser();
    await fc.asyncModelRun(() => ({ model: {}, real: evening }), moves);
    for (const user of evening.users) await user.arrive();
    await pass(minute);
    count('runs', evening.runs.length);
    expect(brokenPromises(evening, count), evening.story()).toEqual([]);
  } finally {
    Math.random = random;
    await evening.world.end();
  }
}

/** Plays evenings of a user's moves until `runs` runs have been had. A failure shrinks to a few moves. */
export async function playEvenings(runs, firstSeed) {
  const counts = { runs: 0 };
  const count = (what, more = 1) => Object.assign(counts, { [what]: (counts[what] ?? 0) + more });
  const moves = fc.commands([move], { maxCommands: 60, size: 'max' });
  const property = fc.asyncProperty(setting, moves, (...args) => playEvening(...args, count));
  for (let seed = firstSeed; counts.runs < runs; seed++) {
    await fc.assert(property, { seed, numRuns: 10, unbiased: true, includeErrorInReport: true });
  }
  for (const [what, least] of Object.entries(leastCounts)) {
    expect(counts[what], what).toBeGreaterThanOrEqual((least * runs) / 1000);
  }
  return counts;
}
