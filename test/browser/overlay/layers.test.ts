import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { neverReturns, type } from '../../rig/pi-web/page.ts';
import { usePiWeb } from '../../rig/pi-web/suite.ts';
import { boxOfButton, coversPartOf, hasCard, hitAt, middleOf } from './support.ts';

const { pi, proxy, watch, setSite } = usePiWeb({ companion: true });
const menu = 'fieldset div[style*="z-index: 120"]';

async function stuckTab(title, viewport) {
  await setSite({ stuckS: 1 });
  const { id, tab } = await watch(title, neverReturns);
  if (viewport) await tab.page.setViewport(viewport);
  await tab.reaches('stuck');
  await tab.find('.card');
  return { id, tab };
}

const isAbove = (tab, selector) => expect.poll(() => coversPartOf(tab, selector)).toBe(false);
const stopIsClickable = (tab) =>
  expect
    .poll(async () => hitAt(tab, middleOf(await boxOfButton(tab, 'Force stop'))))
    .toBe('Force stop');

test('the / and @ menus get their clicks, and Escape closes them before the card', async () => {
  await writeFile(join(pi.project, 'orders.sql'), '');
  const { id, tab } = await stuckTab('menus');
  await type(tab, '/');
  await isAbove(tab, menu);
  await tab.page.keyboard.press('Escape');
  await stopIsClickable(tab);
  expect(await hasCard(tab)).toBe(true);

  await tab.page.keyboard.press('Backspace');
  await type(tab, '@');
  await expect.poll(() => tab.page.$eval(menu, (list) => list.innerText)).toContain('orders.sql');
  await isAbove(tab, menu);
  expect(proxy.commands()).toEqual([]);
  expect(await pi.isRunning(id)).toBe(true);
});

test('Settings lies above the overlay', async () => {
  const { tab } = await stuckTab('settings');
  await tab.click('button[aria-label="Settings"], button[title="Settings"]');
  await isAbove(tab, '.settings-dialog-backdrop');
  // Not by Escape, which pi-web also takes for Stop.
  await tab.page.mouse.click(2, 2);
  await stopIsClickable(tab);
});

test('at 360 px the overlay fits, and the session list and the file panel lie above it', async () => {
  const { tab } = await stuckTab('narrow', { width: 360, height: 640 });
  await stopIsClickable(tab);
  const dock = await (await tab.find('.dock')).boundingBox();
  expect([dock.x >= 0, dock.y >= 0, dock.x + dock.width <= 360]).toEqual([true, true, true]);

  await tab.page.waitForSelector('button[aria-label="Show sidebar"]');
  await tab.transitionsEnd();
  await tab.click('button[aria-label="Show sidebar"]');
  await isAbove(tab, '.sidebar-open');
  await tab.transitionsEnd();
  await tab.page.mouse.click(350, 300);
  await stopIsClickable(tab);

  await tab.transitionsEnd();
  await tab.click('button[aria-label="Show file panel"]');
  await isAbove(tab, '.right-panel-open');
});

test("a question's dialog lies above the card, and Show it opens one that was collapsed", async () => {
  const { tab } = await watch('asking', { calls: [['asks_first', {}]] });
  await tab.reaches('needs-you');
  await tab.openCard();
  await tab.page.setViewport({ width: 1180, height: 480 });
  await isAbove(tab, '[role=dialog]');
  await tab.page.setViewport({ width: 1180, height: 760 });
  await stopIsClickable(tab);

  await tab.click('[role=dialog] button[aria-expanded="true"]');
  await expect.poll(() => tab.page.$('[role=dialog]')).toBeNull();
  await tab.press('Show it');
  await tab.page.waitForSelector('[role=dialog]');
});

test('Show it is offered only for a dialog that is out of view, and draws a ring around it', async () => {
  const { tab } = await watch('ringed', { calls: [['asks_first', {}]] });
  const dialog = await tab.page.waitForSelector('[role=dialog]');
  const outline = () => dialog.evaluate((element) => getComputedStyle(element).outline);
  await tab.reaches('needs-you');
  await expect.poll(() => tab.button('Show it')).toBeUndefined();
  const before = await outline();
  await dialog.evaluate(({ style }) => style.setProperty('translate', '0 -100vh'));
  await tab.press('Show it');
  await expect.poll(outline).toMatch(/solid 3px|3px solid/);
  await expect.poll(outline).toBe(before);
});

test("an overlay that is dragged over the app's sidebar stays within reach", async () => {
  const { tab } = await watch('dragged', neverReturns);
  await tab.page.mouse.move(...middleOf(await boxOfButton(tab, 'Move')));
  await tab.page.mouse.down();
  await tab.page.mouse.move(60, 300, { steps: 4 });
  await tab.page.mouse.up();
  const grip = () => boxOfButton(tab, 'Move');
  await expect.poll(async () => (await grip()).x).toBeLessThan(100);
  await expect.poll(async () => hitAt(tab, middleOf(await grip()))).toMatch(/^Move/);
  await (await tab.button('Move')).press('Home');
  await expect.poll(async () => (await grip()).x).toBeGreaterThan(400);
});

test('an overlay that is dragged to the top leaves room for its countdown and its card', async () => {
  await setSite({ stuckS: 1, autoStopS: 3600 });
  const { tab } = await watch('high up', neverReturns);
  await tab.reaches('stuck');
  const [x, y] = middleOf(await boxOfButton(tab, 'Move'));
  await tab.page.mouse.move(x, y);
  await tab.page.mouse.down();
  await tab.page.mouse.move(x, 2, { steps: 4 });
  await tab.page.mouse.up();
  await expect.poll(async () => (await boxOfButton(tab, 'Move')).y).toBeLessThan(300);
  for (const name of ['Cancel auto-stop', 'Close the card']) {
    expect(await hitAt(tab, middleOf(await boxOfButton(tab, name)))).toBe(name);
  }
  await (await tab.button('Move')).press('Home');
});

test('a card that the user opens takes no room, and an overlay that is moved away gives its room back', async () => {
  const { tab } = await watch('room', neverReturns);
  const room = () =>
    tab.page.$eval('fieldset > div', (it) => Number.parseFloat(getComputedStyle(it).marginTop));
  await expect.poll(room).toBeGreaterThan(0);
  const usual = await room();
  await tab.openCard();
  expect(await room()).toBe(usual);

  const grip = await tab.button('Move');
  await grip.press('ArrowUp');
  await expect.poll(room).toBe(usual + 16);
  await grip.press('ArrowUp');
  await expect.poll(room).toBe(0);
  await grip.press('Home');
  await expect.poll(room).toBe(usual);
});
