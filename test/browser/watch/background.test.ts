import { expect, test } from 'vitest';
import { bash, pressNativeStop } from '../../rig/pi-web/page.ts';
import { usePiWeb } from '../../rig/pi-web/suite.ts';
import { endWorker, recordNotifications } from '../../rig/worker.ts';

const { pi, proxy, browser, watch, setSite } = usePiWeb({ companion: 'without feed' });

async function afterMorePolls(count) {
  const polls = () => proxy.asked().filter(({ url }) => url.endsWith('/running')).length;
  const goal = polls() + count;
  await expect.poll(polls).toBeGreaterThanOrEqual(goal);
}

test('a hang in a hidden tab gives one notification, with no arguments in it', async () => {
  const notifications = await recordNotifications(browser);
  const { tab } = await watch('Deploy the shop', bash('sleep 3600 # hunter2'));
  await browser.open('about:blank');
  await expect.poll(() => tab.page.evaluate(() => document.hidden)).toBe(true);
  await setSite({ stuckS: 1 });
  await tab.reaches('stuck');
  await afterMorePolls(2);

  const shown = await notifications();
  expect(shown).toMatchObject([
    { title: 'Deploy the shop', message: expect.stringContaining('Stuck in bash') },
  ]);
  expect(JSON.stringify(shown)).not.toContain('hunter2');
});

test('a hang that the user is looking at gives none', async () => {
  const notifications = await recordNotifications(browser);
  await setSite({ stuckS: 3600 });
  const { tab } = await watch('In plain sight', bash('hang before call'));
  await pressNativeStop(tab);
  await tab.reaches('stuck');
  await afterMorePolls(1);
  expect(await notifications()).toEqual([]);
});

test('the worker can be ended mid-watch, and no clock is reset', async () => {
  await setSite({ stuckS: 2 });
  // Only the worker's memory dates the last output of a call.
  const { tab } = await watch('Printed once', bash('echo once; sleep 3600'));
  await tab.reaches('stuck');
  const incidents = async () =>
    (await browser.stored('history')).filter(({ title }) => title === 'Printed once');
  await expect.poll(incidents).toHaveLength(1);
  const states = await tab.recordStates();
  await endWorker(browser);
  await afterMorePolls(2);
  expect(await states()).toEqual(['stuck']);
  expect(await incidents()).toHaveLength(1);
});

test('the worker can be ended mid-stop, and the stop goes on', async () => {
  const { id, tab } = await watch('Cut short', bash('hang before call'));
  proxy.setFault(({ body }, _response, forward) => body.includes('get_commands') || forward());
  await tab.press('Force stop');
  await expect.poll(() => proxy.commands('get_commands')).toHaveLength(1);
  proxy.setFault(undefined);
  await endWorker(browser);

  await tab.reaches('idle');
  expect(await pi.results(id)).toMatchObject([{ isError: true }]);
  expect([proxy.commands('"abort"').length, proxy.commands('settle').length]).toEqual([1, 1]);
});

test('with no tab open, an ended worker comes back by itself and watches on', async () => {
  const { tab } = await watch('Unattended', bash('sleep 3600'));
  await tab.close();
  await endWorker(browser);
  proxy.reset();
  await expect.poll(() => proxy.asked(), { timeout: 60_000 }).not.toEqual([]);
});
