import { test } from 'vitest';
import { minute } from '@/lib/model/time';
import { freshSeed } from './simulation/random.ts';
import { simulate } from './simulation/simulate.ts';

test(`10,000 runs with faults, SEED=${freshSeed}`, { timeout: 40 * minute }, async () => {
  const { counts, races } = await simulate(10_000, freshSeed);
  console.info(counts, races.sort());
});
