import { existsSync } from 'node:fs';
import { expect, test } from 'vitest';
import { bash, neverReturns } from '../../rig/pi-web/page.ts';
import { usePiWeb } from '../../rig/pi-web/suite.ts';

const { pi, proxy, browser, watch, setSite } = usePiWeb();

test('it stops what stays stuck, but not what was cancelled or needs the user', async () => {
  await setSite({ stuckS: 1, autoStopS: 3600 });
  const asking = await pi.run('Asks', { calls: [['asks_first', {}]] });
  const { id: spared, tab } = await watch('Spared', bash('sleep 3600'));
  await expect.poll(() => tab.text()).toMatch(/Auto-stop in (1:00:00|59:\d\d)/);
  await tab.press('Cancel auto-stop');
  await expect.poll(() => tab.text()).not.toContain('Auto-stop');

  const doomed = await pi.run('Doomed', bash('sleep 3600'));
  await setSite({ stuckS: 1, autoStopS: 2 });
  await expect.poll(() => pi.isRunning(doomed)).toBe(false);
  await expect
    .poll(async () => (await browser.stored('history'))[0])
    .toMatchObject({
      title: 'Doomed',
      receipt: { outcome: 'settled', automatic: true },
    });
  expect(proxy.commands().map(({ url }) => url)).toEqual([`/api/agent/${doomed}`]);
  expect([await pi.isRunning(spared), await pi.isRunning(asking)]).toEqual([true, true]);
});

test('switching it on gives a session that is already stuck the whole countdown', async () => {
  await setSite({ stuckS: 1 });
  const { tab } = await watch('Long stuck', bash('sleep 3600'));
  await expect.poll(() => tab.text()).toContain('quiet 0:2');
  await setSite({ stuckS: 1, autoStopS: 15 });
  await expect.poll(() => tab.text()).toMatch(/Auto-stop in 0:(?!0[01])/);
  expect(proxy.commands()).toEqual([]);
});

test('it installs nothing, and tries only once', async () => {
  await setSite({ stuckS: 1, autoStopS: 1 });
  const { tab } = await watch('Ignores abort', neverReturns);
  await expect.poll(() => tab.button('Install and stop')).toBeDefined();
  expect(await tab.text()).not.toContain('Auto-stop in');
  expect(existsSync(pi.companionFile)).toBe(false);
  expect(proxy.commands('"abort"')).toHaveLength(1);
  await tab.press('Install and stop');
  await tab.reaches('idle');
});
