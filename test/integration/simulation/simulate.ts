import { expect } from 'vitest';
import { Episode, runsPerEpisode } from './episode.ts';

/** Each must happen at least this often in 1,000 runs, or the checks would pass for want of cases. */
const leastCounts = {
  'worker deaths': 50,
  'browser restarts': 3,
  'server restarts': 3,
  'failed requests': 100,
  'alarms for silence': 100,
  'alarms for an ignored stop': 2,
  'stops by the user': 80,
  'auto-stops': 15,
  'auto-stops cancelled': 5,
  'receipts: settled': 80,
  'receipts: superseded': 3,
  'receipts: needs-consent': 10,
  'prompts handed back': 25,
};

/** Plays an episode for each seed from the first on, and expects the promises to hold in all of them. */
export async function simulate(runs, firstSeed = 1) {
  const tally = { counts: {}, violations: [], races: [] };
  for (let at = 0; at < runs / runsPerEpisode; at++)
    await new Episode(firstSeed + at, tally).play();

  const { counts, violations, races } = tally;
  expect(violations).toEqual([]);
  expect(counts.runs).toBe(runs);
  for (const [what, least] of Object.entries(leastCounts)) {
    expect(counts[what], what).toBeGreaterThanOrEqual((least * runs) / 1000);
  }
  // With no faults, a hang that is not found in time is a violation. With them, most must be.
  expect(counts['hangs found'] / counts.hangs).toBeGreaterThan(0.7);
  const stops = counts['stops by the user'] + counts['auto-stops'];
  expect(races.length, races.join('\n')).toBeLessThanOrEqual(Math.ceil(stops * 0.02));
  return tally;
}
