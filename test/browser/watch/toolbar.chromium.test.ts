// Only Chromium lets a test open the real popup, freeze a tab, or fire the browser's own events.
import { expect, test } from 'vitest';
import { remoteHost } from '../../rig/browser.ts';
import { bash } from '../../rig/pi-web/page.ts';
import { usePiWeb } from '../../rig/pi-web/suite.ts';
import { Tab } from '../../rig/tab.ts';
import { inWorker, recordNotifications } from '../../rig/worker.ts';

const { pi, proxy, browser, watch, setSite } = usePiWeb();
const sleeps = bash('sleep 3600');

test('the shortcut stops the session in the current tab, and no other', async () => {
  const other = await pi.run('Another', sleeps);
  const { tab } = await watch('This one', sleeps);
  await inWorker(browser, async ({ chrome }) => {
    const [current] = await chrome.tabs.query({ active: true });
    chrome.commands.onCommand.dispatch('force-stop', current);
  });
  await tab.reaches('idle');
  expect(await pi.isRunning(other)).toBe(true);
});

test("a frozen tab's hang is told, and a click on the notification goes to it", async () => {
  const notifications = await recordNotifications(browser);
  const { id, tab } = await watch('Frozen', sleeps);
  await browser.open('about:blank');
  await expect.poll(() => tab.page.evaluate(() => document.hidden)).toBe(true);
  await (await tab.page.createCDPSession()).send('Page.setWebLifecycleState', { state: 'frozen' });
  await setSite({ stuckS: 1 });
  await expect.poll(notifications).toHaveLength(1);

  const [notification] = await notifications();
  await inWorker(
    browser,
    ({ chrome }, id) => chrome.notifications.onClicked.dispatch(id),
    notification.id,
  );
  const activeUrl = async ({ chrome }) => (await chrome.tabs.query({ active: true }))[0].url;
  await expect.poll(() => inWorker(browser, activeUrl)).toContain(id);
});

test('the popup enables the site in front, with no reload', async () => {
  const id = await pi.run('Remote', sleeps);
  await browser.acceptPromptFor(`http://${remoteHost}/*`);
  const tab = await browser.open(`http://${remoteHost}:${proxy.port}/?session=${id}`);
  const [extension] = (await browser.driver.extensions()).values();
  await tab.page.triggerExtensionAction(extension);
  const target = await browser.driver.waitForTarget((any) => any.url().endsWith('/popup.html'));
  const popup = new Tab(await target.asPage());

  await expect.poll(() => popup.text()).toContain('Not enabled');
  expect(await tab.state()).toBeUndefined();
  await popup.press('Enable on this site');
  await tab.reaches('working');
});
