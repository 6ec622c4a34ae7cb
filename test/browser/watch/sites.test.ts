import { expect, inject, onTestFinished, test } from 'vitest';
import { remoteHost, startBrowser } from '../../rig/browser.ts';
import { bash } from '../../rig/pi-web/page.ts';
import { usePiWeb } from '../../rig/pi-web/suite.ts';

const { pi, proxy, browser, watch } = usePiWeb();
const sleeps = bash('sleep 3600');
const overlays = async ({ page }) => (await page.$$('unstick-overlay')).length;

async function openSite(origin) {
  const options = await browser.openPage('options');
  await options.click(`[data-site="${origin}"] summary`);
  return options;
}

test('a remote server is left alone until it is enabled, and again once it is revoked', async () => {
  const origin = `http://${remoteHost}:${proxy.port}`;
  const pattern = `http://${remoteHost}/*`;
  const id = await pi.run('Remote', sleeps);
  const tab = await browser.open(`${origin}/?session=${id}`);
  // By the time that a loopback tab opened later is served, this one would have been.
  await (await browser.open(pi.url(id))).reaches('working');
  expect([await overlays(tab), proxy.asked()]).toEqual([0, []]);

  await browser.acceptPromptFor(pattern);
  const options = await browser.openPage('options');
  await options.fill('input[name=site]', `${remoteHost}:${proxy.port}/some/path`);
  await options.press('Enable site');
  await tab.reaches('working');
  await tab.page.bringToFront();
  await tab.page.reload();
  await tab.press('Force stop');
  await tab.reaches('idle');
  expect(proxy.commands('"abort"')).toMatchObject([{ status: 200 }]);

  const site = await openSite(origin);
  await site.press('Revoke');
  await expect.poll(() => overlays(tab)).toBe(0);
  const isGranted = (origins) => chrome.permissions.contains({ origins });
  await expect.poll(() => site.page.evaluate(isGranted, [pattern])).toBe(false);
});

test('a site is enabled by a grant that comes after the popup that asked has closed', async () => {
  const origin = `https://${remoteHost}`;
  await browser.acceptPromptFor(`${origin}/*`);
  const options = await browser.openPage('options');
  await options.page.evaluate(async (requestedSite) => {
    await chrome.storage.session.set({ requestedSite });
    document.querySelector('html').onclick = () =>
      chrome.permissions.request({ origins: [`${requestedSite}/*`] });
  }, origin);
  await options.click('h1');
  await expect.poll(() => options.text()).toContain(`${origin} Watched only with a tab open`);
});

test('any site can be paused and resumed, with no reload', async () => {
  const { tab } = await watch('Paused', sleeps);
  const site = await openSite(proxy.origin);
  await site.press('Pause');
  await expect.poll(async () => [await overlays(tab), await tab.badges()]).toEqual([0, []]);
  await site.press('Resume');
  await tab.reaches('working');
  expect(await overlays(tab)).toBe(1);
});

test('a tab that was open before an install or an update works, with one overlay', async () => {
  const fresh = await startBrowser(inject('browser'), { installs: false });
  onTestFinished(fresh.close);
  const id = await pi.run('Already open', sleeps);
  const tab = await fresh.open(pi.url(id));
  await fresh.install();
  await tab.reaches('working');

  await tab.page.$eval('unstick-overlay', (overlay) => overlay.setAttribute('id', 'old'));
  await fresh.driver.installExtension(fresh.extensionDir);
  await expect
    .poll(() => tab.page.$$eval('unstick-overlay', (all) => all.map(({ id }) => id)))
    .toEqual(['']);
  await tab.page.bringToFront();
  await tab.press('Force stop');
  await tab.reaches('idle');
});
