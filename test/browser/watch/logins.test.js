import { expect, onTestFinished, test } from 'vitest';
import { bash } from '../../rig/pi-web/page.js';
import { usePiWeb } from '../../rig/pi-web/suite.js';

const password = 'open sesame';
const { pi, proxy, browser } = usePiWeb({ password });

const signIn = ({ page }) =>
  page.evaluate(async (body) => {
    await fetch('/api/web-auth', {
      method: 'POST',
      headers: { 'content-type': 'application/json' },
      body,
    });
  }, JSON.stringify({ password }));

async function openSignedIn(id, context) {
  const tab = await browser.open(`${proxy.origin}/login`, { context });
  await signIn(tab);
  await tab.go(`${proxy.origin}/?session=${id}`);
  return tab;
}

test('a login that ends is named, and watching goes on after the next', async () => {
  const id = await pi.run('Signed in', bash('sleep 3600'));
  const tab = await openSignedIn(id);
  await tab.reaches('working');
  await tab.close();
  await browser.driver.deleteCookie(...(await browser.driver.cookies()));

  const popup = await browser.openPage('popup');
  await expect.poll(() => popup.rows()).toEqual([{ session: id, state: 'offline' }]);
  expect(await popup.text()).toContain('signed out');
  await popup.press('Sign in');
  await signIn(await browser.tabAt('/login'));
  await expect.poll(() => popup.rows()).toEqual([{ session: id, state: 'working' }]);
});

test("a separate login is watched through its own tab, and never with another's cookie", async () => {
  const id = await pi.run('Separate', bash('sleep 3600'));
  const context = await browser.driver.createBrowserContext();
  onTestFinished(() => context.close());
  const tab = await openSignedIn(id, context);
  await tab.reaches('working');
  await tab.press('Force stop');
  await tab.reaches('idle');

  const [{ value }] = await context.cookies();
  const aborts = proxy.log.filter(({ body }) => body.includes('"abort"'));
  expect(aborts).toMatchObject([
    { isExtension: false, headers: { cookie: `pi_web_session=${value}` } },
  ]);
  expect(proxy.asked().filter(({ headers }) => headers.cookie?.includes(value))).toEqual([]);
});
