import { test } from 'vitest';
import { apps, expectHealthyDay } from '../rig/healthy-day.ts';
import { useBrowser } from '../rig/suite.ts';

const browser = useBrowser({ isSealed: true });
const seed = Number(process.env.SEED ?? 2);

test.for(apps)('%s: Unstick keeps still through a healthy day', { timeout: 600_000 }, (app) =>
  expectHealthyDay(browser, app, { seed, rounds: 10 }),
);
