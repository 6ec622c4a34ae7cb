import { test } from 'vitest';
import { apps, expectHealthyDay } from '../rig/healthy-day.ts';
import { needsPython } from '../rig/python.ts';
import { useBrowser } from '../rig/suite.ts';

const browser = useBrowser();

const withPython = apps.filter(needsPython);

test.for(withPython)('%s: Unstick keeps still through a round of ordinary use', (app) =>
  expectHealthyDay(browser, app, { seed: 1, rounds: 1 }),
);
