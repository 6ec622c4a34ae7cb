import { expect, test } from 'vitest';
import { bash } from '../../rig/pi-web/page.ts';
import { usePiWeb } from '../../rig/pi-web/suite.ts';

const { pi, proxy, watch, setSite } = usePiWeb();

test('the overlay shows the countdown, and a run that the user spared outlives one that is stopped', async () => {
  await setSite({ stuckS: 1, autoStopS: 3600 });
  const { id: spared, tab } = await watch('Spared', bash('sleep 3600'));
  await expect.poll(() => tab.text()).toMatch(/Auto-stop in (1:00:00|59:\d\d)/);
  await tab.press('Cancel auto-stop');
  await expect.poll(() => tab.text()).not.toContain('Auto-stop in');

  const doomed = await pi.run('Doomed', bash('sleep 3600'));
  await setSite({ stuckS: 1, autoStopS: 2 });
  await expect.poll(() => pi.isRunning(doomed)).toBe(false);
  expect(proxy.commands('"abort"').map(({ url }) => url)).toEqual([`/api/agent/${doomed}`]);
  expect(await pi.isRunning(spared)).toBe(true);
});

test("an auto-stop's receipt outlasts that of a later Force stop, until Dismiss", async () => {
  await setSite({ stuckS: 1, autoStopS: 1 });
  const { tab } = await watch('Overnight', bash('sleep 3600'));
  await expect.poll(() => tab.text()).toContain('Stopped');

  await setSite({});
  const { tab: other } = await watch('By hand', bash('sleep 3600'));
  await other.press('Force stop');
  await other.reaches('idle');
  await expect.poll(() => other.text()).toBe('');

  await tab.page.bringToFront();
  expect(await tab.text()).toContain('Stopped');
  await tab.press('Dismiss');
  await expect.poll(() => tab.text()).toBe('');
});
