// A new file is installed over the old one.
import { expect, onTestFinished, test } from 'vitest';
import released from '../fixtures/release-82a00e3/storage.json';
import { buildDir, startBrowser } from '../rig/browser.ts';
import { bash } from '../rig/pi-web/page.ts';
import { useApp } from '../rig/suite.ts';

const pi = useApp('pi-web');
const current = buildDir('firefox');

test('a tab that was open gets the new overlay, and all that was stored is whole', async () => {
  // An unpacked release. By default, this build stands in for one.
  const browser = await startBrowser('firefox', {
    extensionDir: process.env.UPDATE_FROM ?? current,
  });
  onTestFinished(() => browser.close());
  const storedNow = () => browser.inExtension(() => chrome.storage.local.get());
  await browser.inExtension((items) => chrome.storage.local.set(items), released);
  const id = await pi.run('Hung', bash('sleep 3600'));
  const tab = await browser.open(pi.url(id));
  await tab.reaches('working');
  const lasting = await storedNow();
  const oldOverlay = await tab.page.$('unstick-overlay');

  await browser.driver.installExtension(current);
  await expect.poll(() => oldOverlay.evaluate((it) => it.isConnected)).toBe(false);
  await tab.reaches('working');
  expect(await tab.page.$$('unstick-overlay')).toHaveLength(1);
  const { settings, profiles, seenSites, history } = await storedNow();
  expect({ settings, profiles, seenSites }).toEqual({
    settings: lasting.settings,
    profiles: lasting.profiles,
    seenSites: lasting.seenSites,
  });
  expect(history).toHaveLength(lasting.history.length);
  await tab.page.bringToFront();
  await tab.press('Force stop');
  await tab.reaches('idle');
});
