// The options page by itself, with no app.
import { beforeEach, expect, test } from 'vitest';
import { violationsInBothThemes } from '../../rig/accessibility.ts';
import { recordCopies } from '../../rig/files.ts';
import { useBrowser } from '../../rig/suite.ts';

const browser = useBrowser();
beforeEach(() => browser.setSettings());

const storedIn = ({ page }) => page.evaluate(() => chrome.storage.local.get());
const store = ({ page }, items) => page.evaluate((it) => chrome.storage.local.set(it), items);
const thresholdsIn = async (options) => (await storedIn(options)).settings.thresholds;
const focused = ({ page }) => page.evaluate(() => document.activeElement.localName);

/** Types, and stays in the field. */
async function type({ page }, selector, text) {
  const field = await page.waitForSelector(selector);
  await field.evaluate((input) => input.select());
  await field.type(text);
}

/** Firefox never tells the driver that an extension's page has loaded. */
async function reload({ page }) {
  await page.evaluate(() => {
    window.isOld = true;
    setTimeout(() => location.reload());
  });
  await expect
    .poll(() => page.evaluate(() => !window.isOld && document.querySelector('main') !== null))
    .toBe(true);
}

test('a threshold is saved while the cursor is still in it, and the page says so', async () => {
  const options = await browser.openAdvanced();
  await type(options, 'input[name=stuckS]', '450');
  await expect.poll(() => options.text()).toContain('Saved');
  expect(await thresholdsIn(options)).toEqual({ slowS: 120, stuckS: 450 });
  expect(await focused(options)).toBe('input');
});

test('a pause after the 6 of 600 makes no run stuck', async () => {
  await browser.setSettings({ thresholds: { slowS: 2, stuckS: 300 } });
  const options = await browser.openAdvanced();
  await type(options, 'input[name=stuckS]', '6');
  await expect.poll(() => options.text()).toContain('Press Enter to save');
  await options.page.keyboard.type('00');
  await expect.poll(() => thresholdsIn(options)).toEqual({ slowS: 2, stuckS: 600 });
});

test("a site's countdown can be set without switching auto-stop on", async () => {
  const origin = 'https://agents.example.com';
  await browser.setSettings({ sites: { [origin]: {} } });
  const options = await browser.openPage('options');
  await options.click('[data-site] summary');
  await options.fill('input[name=autoStopS]', '30');
  await expect
    .poll(async () => (await storedIn(options)).settings.sites)
    .toEqual({ [origin]: { lastAutoStopS: 30 } });
});

test("a reload straight after typing loses nothing, in a site's closed section too", async () => {
  const origin = 'https://agents.example.com';
  await browser.setSettings({ sites: { [origin]: { autoStopS: 120 } } });
  const options = await browser.openAdvanced();
  await options.click('[data-site] summary');
  await type(options, 'input[name=autoStopS]', '600');
  await reload(options);
  await expect
    .poll(async () => (await storedIn(options)).settings.sites)
    .toEqual({ [origin]: { autoStopS: 600 } });
});

test('a figure that was typed and taken back does not switch auto-stop on after a reload', async () => {
  const origin = 'https://agents.example.com';
  await browser.setSettings({ sites: { [origin]: { autoStopS: 120 } } });
  const options = await browser.openAdvanced();
  await options.click('[data-site] summary');
  await type(options, 'input[name=autoStopS]', '120');
  await options.page.select('select[name^=whenStuck]', 'tell');
  const site = async () => (await storedIn(options)).settings.sites[origin];
  await expect.poll(site).not.toHaveProperty('autoStopS');
  await reload(options);
  // Writes go in order, so this one comes after any that the load made.
  await options.fill('input[name=slowS]', '60');
  await expect.poll(() => thresholdsIn(options)).toMatchObject({ slowS: 60 });
  expect(await site()).not.toHaveProperty('autoStopS');
});

test('Slow may not exceed Stuck, and is saved once Stuck has been raised', async () => {
  const options = await browser.openAdvanced();
  await options.fill('input[name=slowS]', '600');
  await expect.poll(() => options.text()).toContain('Slow (600 s) may not be longer than Stuck');
  expect(await thresholdsIn(options)).toEqual({ slowS: 120, stuckS: 300 });
  expect(await violationsInBothThemes(options)).toEqual([]);
  await options.fill('input[name=stuckS]', '900');
  await expect.poll(() => thresholdsIn(options)).toEqual({ slowS: 600, stuckS: 900 });
  expect(await options.text()).not.toContain('Not saved');
});

test('removing a tool by keyboard leaves the focus in its section', async () => {
  await browser.setSettings({ tools: { bash: { stuckS: 600 } } });
  const options = await browser.openAdvanced();
  await (await options.page.waitForSelector('[aria-label=bash] button')).press('Enter');
  await expect.poll(() => options.page.$('[aria-label=bash]')).toBeNull();
  expect(await focused(options)).toBe('section');
});

const log = [{ at: 0, text: 'poll: internal TypeError < background.js:1:2', count: 3 }];
const entry = (id) => ({
  id,
  at: 0,
  origin: 'http://localhost:30141',
  app: 'An app',
  title: id,
  state: 'stuck',
  timeline: [],
});

test('a report has the log only when asked, even with no history', async () => {
  const options = await browser.openAdvanced();
  await store(options, { history: [], log });
  const copied = await recordCopies(options);
  await options.press('Copy report');
  await expect.poll(copied).toContain('## Unstick');
  expect(await copied()).not.toContain('TypeError');
  await options.click('::-p-text(error log)');
  await options.press('Copy report');
  await expect.poll(copied).toContain(`${log[0].text} (3 times)`);
});

test('Clear history clears the log too, and Undo keeps what came since', async () => {
  const options = await browser.openAdvanced();
  await store(options, { history: [entry('old')], log });
  await options.press('Clear history');
  await expect.poll(() => storedIn(options)).toMatchObject({ history: [], log: [] });
  await options.press('Clear history');
  // Under the lock, as the worker writes: the second Clear may still be at work.
  await options.page.evaluate(
    (history) =>
      navigator.locks.request('local:history', () => chrome.storage.local.set({ history })),
    [entry('new')],
  );
  await options.press('Undo');
  await expect
    .poll(() => storedIn(options))
    .toMatchObject({ history: [entry('new'), entry('old')], log });
  expect(await focused(options)).not.toBe('body');
});

test('the first-run page names the apps, and explains the night, the count and remote servers', async () => {
  const welcome = await browser.openPage('welcome');
  await expect
    .poll(() => welcome.text())
    .toMatch(
      /^(?=.*pi-web, OpenCode 1 or 2, OpenHands, Open WebUI or PentAGI)(?=.*for the night)(?=.*counts the sessions)(?=.*Enable on)/s,
    );
  expect(await violationsInBothThemes(welcome)).toEqual([]);
});
