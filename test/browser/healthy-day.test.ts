import { test } from 'vitest';
import { apps, expectHealthyDay } from '../rig/healthy-day.ts';
import { useBrowser } from '../rig/suite.ts';

const browser = useBrowser();

const others = apps.filter((app) => app !== 'pi-web');

test.for(others)('%s: Unstick keeps still through a round of ordinary use', (app) =>
  expectHealthyDay(browser, app, { seed: 1, rounds: 1 }),
);
