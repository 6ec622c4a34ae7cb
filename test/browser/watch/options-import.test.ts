import { readFileSync } from 'node:fs';
import { beforeEach, expect, test } from 'vitest';
import { remoteHost } from '../../rig/browser.ts';
import { chooseFile, downloadBy } from '../../rig/files.ts';
import { useBrowser } from '../../rig/suite.ts';

const browser = useBrowser();
beforeEach(() => browser.setSettings());

const fixture = (name) =>
  readFileSync(new URL(`../../unit/support/${name}`, import.meta.url), 'utf8');
const [backup, profile] = [fixture('settings-v1.json'), fixture('profile-v1.json')];
const settingsIn = ({ page }) =>
  page.evaluate(async () => (await chrome.storage.local.get()).settings);

async function openOptions() {
  const options = await browser.openAdvanced();
  await options.page.waitForSelector('input[name=profile]');
  return options;
}

const utf16 = (text) => Buffer.from(text, 'utf16le');
const windows = (text) => `\ufeff${text.replaceAll('\n', '\r\n')}`;

test.each([
  ['UTF-8', (text) => text],
  ['UTF-8 with a mark and CRLF', windows],
  ['UTF-16LE', (text) => utf16(windows(text))],
  ['UTF-16BE', (text) => utf16(`\ufeff${text}`).swap16()],
])('settings and a profile in %s open whole', async (_, encode) => {
  const options = await openOptions();
  await chooseFile(options, 'settings', encode(backup));
  await expect.poll(() => settingsIn(options)).toEqual(JSON.parse(backup).settings);
  await chooseFile(options, 'profile', encode(profile));
  const editor = await options.page.waitForSelector('textarea[name=source]');
  expect(await editor.evaluate(({ value }) => value)).toBe(profile);
});

const notText = 'It is not UTF-8 or UTF-16 text';
const ascii = backup.replace('构建', 'build');

test.each([
  ['in Windows-1252', Buffer.from(backup.replace('构建', 'café'), 'latin1'), notText],
  ['in UTF-16 with no mark', utf16(ascii), notText],
  ['in damaged UTF-16', utf16(windows(backup.replace('构', '\ud800'))), notText],
  ['with nothing in it', '\ufeff\r\n', 'It is empty'],
  ['over 1 MB', backup.padEnd(1024 * 1024), 'larger than 1 MB'],
])('a file %s is refused with the cause', async (_, bytes, cause) => {
  const options = await openOptions();
  const before = await settingsIn(options);
  for (const input of ['settings', 'profile']) await chooseFile(options, input, bytes);
  await expect
    .poll(() => options.page.$$eval('[role=alert]', (all) => all.map((it) => it.textContent)))
    .toEqual([expect.stringContaining(cause), expect.stringContaining(cause)]);
  expect(await settingsIn(options)).toEqual(before);
});

test('an export opens again, over a refused value, and a bad file changes nothing', async () => {
  const options = await openOptions();
  const before = await settingsIn(options);
  const exported = await downloadBy(options, 'Export settings');

  await options.fill('input[name=slowS]', '77');
  await expect.poll(async () => (await settingsIn(options)).thresholds.slowS).toBe(77);
  await options.fill('input[name=stuckS]', 'soon');
  await chooseFile(
    options,
    'settings',
    exported.replace('"tools": {}', '"tools": [{"stuckS": 5}]'),
  );
  await expect.poll(() => options.text()).toContain('settings.tools must be an object');
  expect(await settingsIn(options)).toEqual({ ...before, thresholds: { slowS: 77, stuckS: 300 } });

  await chooseFile(options, 'settings', exported);
  await expect.poll(() => settingsIn(options)).toEqual(before);
  await expect
    .poll(() => options.page.$$eval('.seconds', (all) => all.map(({ value }) => value)))
    .toEqual(['120', '300']);
  expect(await options.text()).not.toContain('Not saved');
});

test("an import that drops a site gives the browser's permission back", async () => {
  const origins = [`http://${remoteHost}/*`];
  await browser.acceptPromptFor(origins[0]);
  const options = await openOptions();
  const isGranted = () =>
    options.page.evaluate((it) => chrome.permissions.contains(it), { origins });
  await options.fill('input[name=site]', remoteHost);
  await options.press('Enable site');
  await expect.poll(() => options.text()).toContain(`http://${remoteHost} Watched`);
  expect(await isGranted()).toBe(true);

  await chooseFile(options, 'settings', backup);
  await expect.poll(isGranted).toBe(false);
});
