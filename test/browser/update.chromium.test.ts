// The files are replaced and Chromium restarts, which leaves the old worker running.
import { cpSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import released from '../fixtures/release-82a00e3/storage.json';
import { buildDir, startBrowser } from '../rig/browser.ts';
import { bash } from '../rig/pi-web/page.ts';
import { useApp } from '../rig/suite.ts';

const pi = useApp('pi-web');
const current = buildDir('chromium');
const build = JSON.parse(readFileSync(join(current, 'manifest.json'), 'utf8')).version_name;
/** An unpacked release. By default, this build stands in for one. */
const previous = process.env.UPDATE_FROM ?? current;

const older = (text) => text.replaceAll(build, 'older');
/** It neither names its own build nor reads the installed one. */
const withNoBuild = (text) => text.replaceAll(build, '').replaceAll('.version_name', '.unread');

/** A folder for the extension, and a browser profile that is kept from one start to the next. */
function useInstall() {
  const root = mkdtempSync(join(tmpdir(), 'unstick-update-'));
  const folder = join(root, 'unstick');
  let browser;
  onTestFinished(async () => {
    await browser?.close();
    rmSync(root, { recursive: true });
  });

  /** Restarts with the files of `from`, some of which get `edits`. */
  return async (from, edits = {}) => {
    await browser?.close();
    rmSync(folder, { recursive: true, force: true });
    cpSync(from, folder, { recursive: true });
    for (const [file, edit] of Object.entries(edits)) {
      const path = join(folder, file);
      writeFileSync(path, edit(readFileSync(path, 'utf8')));
    }
    // What a driver installs doesn't outlive a restart.
    browser = await startBrowser('chromium', {
      installs: false,
      args: [`--load-extension=${folder}`],
      launch: { userDataDir: join(root, 'profile') },
    });
    const { page } = await browser.open('chrome://extensions');
    const id = await page.evaluate(async () => {
      await chrome.developerPrivate.updateProfileConfiguration({ inDeveloperMode: true });
      const all = await chrome.developerPrivate.getExtensionsInfo();
      return all.find(({ name }) => name === 'Unstick').id;
    });
    browser.extensionUrl = (path) => `chrome-extension://${id}/${path}`;
    return browser;
  };
}

/** In the one page that never reloads the extension. */
async function inWelcome(browser, action, ...args) {
  const welcome = await browser.openPage('welcome');
  return welcome.page.evaluate(action, ...args).finally(() => welcome.close());
}

async function workerBuild(browser) {
  const ask = () => chrome.runtime.sendMessage({ id: 0, type: 'getBuild', timestamp: Date.now() });
  return (await inWelcome(browser, ask))?.res;
}

const storedIn = (browser) => inWelcome(browser, () => chrome.storage.local.get());

test("an app's tab replaces a worker that knows of no build, and all that was stored is whole", async () => {
  const restart = useInstall();
  const url = pi.url(await pi.run('Hung', bash('sleep 3600')));
  const before = await restart(previous, {
    'background.js': withNoBuild,
    'manifest.json': withNoBuild,
  });
  await inWelcome(before, (items) => chrome.storage.local.set(items), released);
  await (await before.open(url)).reaches('working');
  const stored = await storedIn(before);

  const browser = await restart(current);
  expect(await workerBuild(browser)).toBeFalsy();
  const tab = await browser.open(url);
  await expect.poll(() => workerBuild(browser)).toBe(build);
  await tab.page.bringToFront();
  await tab.reaches('working');
  const { busyServers: _changing, history, ...lasting } = stored;
  // The history's format is migrated.
  const entries = history.map(({ id, title, state }) => ({ id, title, state }));
  expect(await storedIn(browser)).toMatchObject({ ...lasting, history: entries });
  await tab.page.bringToFront();
  await tab.openCard();
  await tab.press('Force stop');
  await expect.poll(() => tab.text()).toMatch(/stopped/i);
});

test('an older worker replaces itself with no tab open', async () => {
  const restart = useInstall();
  const before = await restart(current, { 'background.js': older, 'manifest.json': older });
  await expect.poll(() => workerBuild(before)).toBe('older');
  const browser = await restart(current);
  await expect.poll(() => workerBuild(browser)).toBe(build);
});

test('half-copied files, which no reload mends, are reloaded only once', async () => {
  const browser = await useInstall()(current, { 'background.js': older });
  await expect.poll(() => browser.stored('reloadedFor')).toBe(build);
  const tab = await browser.open(pi.url(await pi.run('Hung', bash('sleep 3600'))));
  await tab.reaches('working');
  // A reload would close it.
  const popup = await browser.openPage('popup');
  await expect.poll(() => tab.page.$('iframe[src$="reload.html"]')).toBeNull();
  expect(await popup.rows()).toHaveLength(1);
});
