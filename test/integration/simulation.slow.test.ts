import { test } from 'vitest';
import { minute } from '@/lib/model/time';
import { playEvenings } from './simulation/evenings.ts';
import { simulate } from './simulation/simulate.ts';

const seed = Number(process.env.SEED ?? Date.now() % 1e9);
const timeout = 20 * minute;

test(`10,000 runs with faults, SEED=${seed}`, { timeout }, async () => {
  const { counts, races } = await simulate(10_000, seed);
  console.info(counts, races.sort());
});

test(`10,000 runs among a user's moves, SEED=${seed}`, { timeout }, async () => {
  console.info(await playEvenings(10_000, seed));
});
