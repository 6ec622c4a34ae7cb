import { expect, test } from 'vitest';
import { violationsInBothThemes } from '../../rig/accessibility.ts';
import { bash } from '../../rig/pi-web/page.ts';
import { usePiWeb } from '../../rig/pi-web/suite.ts';
import { until } from '../../rig/until.ts';

const { pi, proxy, browser, watch, setSite } = usePiWeb();
const sleeps = bash('sleep 3600');
const row = (id) => `[data-session="${id}"]`;
const order = async (popup) => (await popup.rows()).map(({ session }) => session);
const stateOf = async (popup, id) => (await popup.rows()).find((it) => it.session === id)?.state;
const focusedRow = ({ page }) =>
  page.evaluate(() => document.activeElement.closest('[data-session]')?.dataset.session);
const badGateway = (_, response) => response.writeHead(502).end();

/** A popup with one row for each title. Resolves to their ids as well, top to bottom. */
async function popupWith(last, ...others) {
  for (const title of others) await pi.run(title, sleeps);
  const { tab } = await watch(last, sleeps);
  const popup = await browser.openPage('popup');
  await expect.poll(() => popup.rows()).toHaveLength(others.length + 1);
  return { popup, tab, ids: await order(popup) };
}

async function centreOf(popup, name, id) {
  const button = await until(`there is ${name}`, () => popup.button(name, row(id)));
  const { x, y, width, height } = await button.boundingBox();
  return [x + width / 2, y + height / 2];
}

test('a double click on the middle row stops that session alone, and nothing moves', async () => {
  const { popup, ids } = await popupWith('One', 'Two', 'Three');
  const spot = await centreOf(popup, 'Force stop', ids[1]);
  const goTo = await centreOf(popup, 'Go to', ids[1]);
  await popup.page.mouse.click(...spot);
  await expect.poll(() => stateOf(popup, ids[1]), { interval: 10 }).not.toBe('working');
  await popup.page.mouse.click(...spot);
  await expect.poll(() => popup.text()).toContain('Stopped');

  expect(await order(popup)).toEqual(ids);
  expect(await centreOf(popup, 'Go to', ids[1])).toEqual(goTo);
  expect(await Promise.all(ids.map(pi.isRunning))).toEqual([true, false, true]);
  await popup.page.mouse.move(700, 700);
  await expect.poll(() => order(popup)).toEqual([ids[0], ids[2], ids[1]]);
});

test('a button stays under the pointer while the rows above it end, or gain a notice', async () => {
  await setSite({});
  const { popup, ids } = await popupWith('One', 'Two', 'Three');
  const spot = await centreOf(popup, 'Force stop', ids[2]);
  await popup.page.mouse.move(...spot);
  await pi.command(ids[0], { type: 'abort' });
  await expect.poll(() => stateOf(popup, ids[0])).not.toBe('working');
  await popup.page.evaluate(async (origin) => {
    const { settings } = await chrome.storage.local.get();
    const sites = { [origin]: { stuckS: 1, autoStopS: 3600 } };
    await chrome.storage.local.set({ settings: { ...settings, sites } });
  }, proxy.origin);
  await expect
    .poll(() => popup.page.$eval(row(ids[1]), (it) => it.innerText))
    .toContain('Auto-stop in');
  expect(await centreOf(popup, 'Force stop', ids[2])).toEqual(spot);
  expect(await popup.page.$eval(row(ids[1]), ({ dataset }) => dataset.reason)).toBe('quiet');

  await popup.page.mouse.move(700, 700);
  await expect.poll(async () => (await popup.page.$$('.session')).length).toBe(2);
});

test('by keyboard, the row keeps its place and the focus', async () => {
  const { popup, ids } = await popupWith('One', 'Two');
  for (const _ of ['Options', 'the switch', 'the row', 'Force stop'])
    await popup.page.keyboard.press('Tab');
  expect(await focusedRow(popup)).toBe(ids[0]);
  await popup.page.keyboard.press('Enter');
  await expect.poll(() => stateOf(popup, ids[0])).toBe('idle');
  expect([await order(popup), await focusedRow(popup)]).toEqual([ids, ids[0]]);
});

test('an action that is under way can be cancelled', async () => {
  const { popup, ids } = await popupWith('Slow to stop');
  proxy.setFault(({ method }, _, forward) => method === 'GET' && forward());
  await popup.press('Force stop');
  await popup.press('Cancel');
  await expect.poll(() => popup.text()).toContain('Cancelled');
  expect(await pi.isRunning(ids[0])).toBe(true);
});

test('a session that is offline keeps a Force stop that works', async () => {
  const { popup, tab, ids } = await popupWith('Out of reach');
  await tab.close();
  proxy.setFault((request, response, forward) =>
    request.body.includes('"abort"') ? forward() : badGateway(request, response),
  );
  await expect.poll(() => stateOf(popup, ids[0])).toBe('offline');
  expect(await violationsInBothThemes(popup)).toEqual([]);
  await popup.press('Force stop');
  await expect.poll(() => pi.isRunning(ids[0])).toBe(false);
});

test('an outage of a busy server is not "Nothing is running", until it is dismissed', async () => {
  const { popup, tab } = await popupWith('Out of reach');
  await tab.close();
  // After a pause, no more is known than that the server was busy.
  await setSite({ paused: true });
  await expect.poll(() => popup.text()).toContain('Nothing is running');
  proxy.setFault(badGateway);
  await setSite({});
  await expect.poll(() => popup.text()).toContain('HTTP 502');
  expect(await popup.text()).not.toContain('Nothing is running');

  await popup.page.bringToFront();
  await popup.press('Dismiss');
  await expect.poll(() => popup.text()).toContain('Nothing is running');
  expect(await popup.page.evaluate(() => document.activeElement.localName)).not.toBe('body');
});
