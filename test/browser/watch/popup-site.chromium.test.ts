// Only Chromium lets a test open the real popup, over a tab.
import { expect, test } from 'vitest';
import { bash } from '../../rig/pi-web/page.ts';
import { usePiWeb } from '../../rig/pi-web/suite.ts';
import { Tab } from '../../rig/tab.ts';

const { proxy, browser, watch } = usePiWeb();

async function popupOver({ page }) {
  const [extension] = (await browser.driver.extensions()).values();
  await page.triggerExtensionAction(extension);
  const target = await browser.driver.waitForTarget((any) => any.url().endsWith('/popup.html'));
  return new Tab(await target.asPage());
}

test('"Watched" is said of the app\'s page, and not of another page of its site', async () => {
  const { tab } = await watch('Recognised', bash('sleep 3600'));
  const overApp = await popupOver(tab);
  await expect.poll(() => overApp.text()).toContain('Watched');
  await overApp.close();

  const popup = await popupOver(await browser.open(`${proxy.origin}/api/agent/running`));
  await expect.poll(() => popup.text()).toContain('No agent app found on this page');
  expect(await popup.text()).not.toContain('Watched');
});
