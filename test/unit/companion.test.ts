import { expect, test } from 'vitest';
import { Vitals } from '@/companion/vitals.ts';

test.each([
  ['a compile', 3900, 0, true],
  ['a download', 40, 8e6, true],
  ['a loop that polls and sleeps', 40, 20_000, false],
])('whether %s is work', (_, cpuMs, bytes, isBusy) => {
  const vitals = new Vitals(0);
  vitals.sample([{ key: 'a', name: 'a', startedAt: 0, cpuMs, bytes: () => bytes }], 4000);
  expect(vitals.report.busyAt !== undefined).toBe(isBusy);
});
