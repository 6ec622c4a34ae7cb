import { afterEach, expect, onTestFinished, test } from 'vitest';
import { serve } from '../../rig/loopback.ts';
import { appears, loginForm, signIn } from '../../rig/opencode-2/page.ts';
import { calling, hungTool } from '../../rig/opencode-2/scenes.ts';
import { startProxy } from '../../rig/proxy.ts';
import { useApp, useBrowser } from '../../rig/suite.ts';
import { endWorker } from '../../rig/worker.ts';

const app = useApp('opencode-2');
const browser = useBrowser();

// A cookie holds for every port.
afterEach(async () => browser.driver.deleteCookie(...(await browser.driver.cookies())));

const token = () => btoa(`opencode:${app.password}`);
const stored = (area) =>
  browser.inExtension(async (name) => JSON.stringify(await chrome.storage[name].get()), area);

/** A hung session at an address of its own, where the browser has never signed in. */
async function arrange() {
  const proxy = await startProxy(app.origin);
  onTestFinished(proxy.close);
  const id = await calling(app, 'Signed', hungTool);
  return { id, proxy, url: app.url(id, proxy.origin) };
}

async function openWithPassword({ proxy, url }) {
  const tab = await browser.open(proxy.origin);
  await signIn(tab, app.password);
  await tab.go(url);
  await tab.reaches('working');
  return tab;
}

test('the password outlives the tab and the worker, and is never stored or sent elsewhere', async () => {
  const scene = await arrange();
  const heard = [];
  const other = await serve(({ headers }, response) => {
    heard.push(headers.authorization ?? '');
    response.end();
  });
  onTestFinished(other.close);
  const tab = await openWithPassword(scene);
  await tab.go(other.origin);
  await endWorker(browser);

  const popup = await browser.openPage('popup');
  await popup.press('Force stop');
  await expect.poll(() => app.isRunning(scene.id)).toBe(false);
  await expect.poll(() => stored('local')).toContain('settled');
  expect(await stored('local')).not.toMatch(new RegExp(`${token()}|${app.password}`));
  expect(new Set(heard)).toEqual(new Set(['']));
  // After a stop, the session is watched for 30 s in case it starts again.
  await expect.poll(() => stored('session'), { timeout: 60_000 }).not.toContain(token());
});

test('it is dropped when the page signs out', async () => {
  const scene = await arrange();
  const tab = await openWithPassword(scene);
  await expect.poll(() => stored('session')).toContain(token());
  await tab.page.bringToFront();
  await tab.page.evaluate(() => localStorage.clear());
  await tab.page.reload();
  await appears(tab, loginForm);
  await expect.poll(() => stored('session')).not.toContain(token());
  const popup = await browser.openPage('popup');
  await expect.poll(() => popup.text()).toContain('You are signed out');
});

test("another server's password in the page is not borrowed", async () => {
  const { proxy, url } = await arrange();
  const tab = await browser.open(await app.pairingUrl(proxy.origin));
  await tab.page.evaluate((origin) => {
    const list = [{ type: 'http', http: { url: origin, password: 'for the other' } }];
    localStorage.setItem('opencode.global.dat:server', JSON.stringify({ list }));
  }, app.origin);
  await tab.go(url);
  await tab.reaches('working');
  expect(proxy.asked().length).toBeGreaterThan(0);
  expect(proxy.asked().flatMap(({ headers }) => headers.authorization ?? [])).toEqual([]);
});

test('a link with a token signs Unstick in too', async () => {
  const { id, url } = await arrange();
  const tab = await browser.open(`${url}?auth_token=${encodeURIComponent(token())}`);
  await tab.press('Force stop');
  await expect.poll(() => app.isRunning(id)).toBe(false);
});

test("a site's switch for OpenCode holds for version 2", async () => {
  const scene = await arrange();
  const tab = await openWithPassword(scene);
  onTestFinished(() => browser.setSettings());
  const options = await browser.openAdvanced();
  await options.click(`::-p-text(Treat ${new URL(scene.proxy.origin).host} as OpenCode)`);
  await expect.poll(() => tab.state()).toBeFalsy();
  expect((await browser.stored('settings')).sites[scene.proxy.origin].without).toEqual([
    'opencode',
  ]);
});
