import { expect, test } from 'vitest';
import { bash, neverReturns, pressNativeStop } from '../../rig/pi-web/page.ts';
import { usePiWeb } from '../../rig/pi-web/suite.ts';
import { endWorker, recordNotifications } from '../../rig/worker.ts';

const { pi, proxy, browser, watch, open, setSite } = usePiWeb({ companion: true });

async function afterMoreReadings(count) {
  const readings = () => proxy.asked().filter(({ url }) => url.endsWith('/running')).length;
  const goal = readings() + count;
  await expect.poll(readings).toBeGreaterThanOrEqual(goal);
}

test('a hang in a hidden tab gives one notification, with no arguments in it', async () => {
  const notifications = await recordNotifications(browser);
  const { tab } = await watch('Deploy the shop', bash('sleep 3600 # hunter2'));
  await browser.open('about:blank');
  await expect.poll(() => tab.page.evaluate(() => document.hidden)).toBe(true);
  await setSite({ stuckS: 1 });
  await tab.reaches('stuck');
  await afterMoreReadings(2);

  const shown = await notifications();
  expect(shown).toMatchObject([
    { title: 'A session is stuck in bash', message: expect.stringContaining('Deploy the shop') },
  ]);
  expect(JSON.stringify(shown)).not.toContain('hunter2');
});

test('a hang that the user is looking at gives none', async () => {
  const notifications = await recordNotifications(browser);
  await setSite({ stuckS: 3600 });
  const { tab } = await watch('In plain sight', bash('hang before call'));
  await tab.press('Move');
  await pressNativeStop(tab);
  await tab.reaches('stuck');
  await afterMoreReadings(1);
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
  await afterMoreReadings(2);
  expect(await states()).toEqual(['stuck']);
  expect(await incidents()).toHaveLength(1);
});

test('the worker can be ended mid-stop, and no step is repeated', async () => {
  const { id, tab } = await watch('Cut short', bash('hang before call'));
  proxy.setFault(({ body }, _response, forward) => body.includes('get_commands') || forward());
  await tab.press('Force stop');
  await expect.poll(() => proxy.commands('get_commands')).toHaveLength(1);
  proxy.setFault(undefined);
  await endWorker(browser);

  await tab.reaches('idle');
  expect(await pi.results(id)).toMatchObject([{ isError: true }]);
  expect([proxy.commands('"abort"').length, proxy.commands('settle').length]).toEqual([1, 1]);
  expect(proxy.commands('get_commands')).toHaveLength(2);
});

test('with no tab open, an ended worker comes back by itself and watches on', async () => {
  const { tab } = await watch('Unattended', bash('sleep 3600'));
  await tab.close();
  await endWorker(browser);
  proxy.reset();
  await expect.poll(() => proxy.asked(), { timeout: 60_000 }).not.toEqual([]);
});

test('with no tab it watches what still runs, and then lets the server go', async () => {
  const { id, tab } = await watch('Left behind', neverReturns);
  await tab.close();
  await afterMoreReadings(2);
  await pi.command(id, { type: 'abort' });

  const popup = await browser.openPage('popup');
  const wakeUps = () =>
    popup.page.evaluate(async () => [
      ...(await chrome.storage.session.get()).watchers,
      ...(await chrome.alarms.getAll()),
    ]);
  await expect.poll(wakeUps).toEqual([]);
});

test('two tabs that press Force stop send one ladder', async () => {
  const { id, tab } = await watch('Two tabs', neverReturns);
  const twin = await open(id);
  await twin.reaches('working');
  const held = [];
  proxy.setFault((_request, _response, forward) => held.push(forward));
  // The worker tells both tabs of the first press at once, so the second comes as a message.
  await twin.press('Force stop');
  await tab.reaches('stopping');
  await orderStop(id);
  proxy.setFault(undefined);
  for (const forward of held) forward();
  await tab.reaches('idle');
  expect(proxy.commands('"abort"')).toHaveLength(1);
});

test('a stop meant for an older run leaves the newer one alone', async () => {
  const { id, tab } = await watch('Older run', neverReturns);
  const [{ timestamp }] = (await pi.transcript(id)).filter(({ role }) => role === 'user');
  await pi.command(id, { type: 'abort' });
  pi.model.script('Newer run', bash('sleep 3600'));
  await pi.command(id, { type: 'prompt', message: 'Newer run' });
  await expect.poll(() => tab.text()).toContain('bash');

  await orderStop(id, String(timestamp));
  await expect.poll(() => tab.text()).toContain('A newer run has begun');
  expect(proxy.commands()).toEqual([]);
  expect(await pi.isRunning(id)).toBe(true);
});

/** Sends what a view sends when Force stop is pressed. */
function orderStop(id, runId) {
  const data = {
    server: `${proxy.origin} `,
    order: { action: 'stop', sessionId: id, actorId: id, runId },
  };
  return browser.inExtension((message) => chrome.runtime.sendMessage(message), {
    type: 'order',
    data,
    timestamp: 0,
  });
}
