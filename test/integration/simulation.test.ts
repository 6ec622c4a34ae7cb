import { test } from 'vitest';
import { simulate } from './simulation/simulate.ts';

test('600 runs with faults: no false alarm, false success, wrong stop or lost prompt', async () => {
  await simulate(600);
});
