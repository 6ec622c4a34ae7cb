import { test } from 'vitest';
import { minute } from '@/lib/model/time';
import { playEvenings } from './simulation/evenings.ts';
import { freshSeed } from './simulation/random.ts';

test(`10,000 runs among a user's moves, SEED=${freshSeed}`, { timeout: 40 * minute }, async () => {
  console.info(await playEvenings(10_000, freshSeed));
});
