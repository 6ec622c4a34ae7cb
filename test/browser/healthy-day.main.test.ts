import { test } from 'vitest';
import { expectHealthyDay } from '../rig/healthy-day.ts';
import { useBrowser } from '../rig/suite.ts';

const browser = useBrowser();

test('pi-web: Unstick keeps still through a round of ordinary use', () =>
  expectHealthyDay(browser, 'pi-web', { seed: 1, rounds: 1 }));
