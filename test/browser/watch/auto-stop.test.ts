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
