import { expect, onTestFinished, test } from 'vitest';
import { bash, password, signIn } from '../../rig/pi-web/page.ts';
import { usePiWeb } from '../../rig/pi-web/suite.ts';
import { startProxy } from '../../rig/proxy.ts';

const { pi, browser, openSignedIn } = usePiWeb({ password });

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

test("a stop works behind a proxy's Basic login", async () => {
  const login = { username: 'me', password: 'at the proxy' };
  const guarded = await startProxy(pi.origin, login);
  onTestFinished(() => guarded.close());
  const id = await pi.run('Behind a proxy', bash('sleep 3600'));
  // pi-web's own cookie holds for every port of the host.
  await (await openSignedIn(id)).close();
  const tab = await browser.open(`${guarded.origin}/?session=${id}`, {
    before: (page) => page.authenticate(login),
  });
  // From here on, only what the browser remembers can answer the proxy.
  await tab.page.authenticate(null);
  await tab.reaches('working');
  await tab.press('Force stop');
  await tab.reaches('idle');
  expect(await pi.isRunning(id)).toBe(false);
});
