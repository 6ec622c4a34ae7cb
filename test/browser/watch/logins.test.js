import { expect, test } from 'vitest';
import { bash, password, signIn } from '../../rig/pi-web/page.js';
import { usePiWeb } from '../../rig/pi-web/suite.js';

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
