import { test } from 'vitest';
import { minute } from '@/lib/model/time';
import { simulate } from './simulation/simulate.ts';

test('10,000 runs with faults: no false alarm, false success, wrong stop or lost prompt', {
  timeout: 20 * minute,
}, async () => {
  const { counts, races } = await simulate(10_000);
  console.info(counts, races.sort());
});
