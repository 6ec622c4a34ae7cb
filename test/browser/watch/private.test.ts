import { expect, test } from 'vitest';
import { bash, draft, password, signIn } from '../../rig/pi-web/page.ts';
import { usePiWeb } from '../../rig/pi-web/suite.ts';
import { allowPrivateWindows, openPrivate } from '../../rig/private-window.ts';

const { pi, proxy, browser } = usePiWeb({ password });

test('a private window is watched under its own login, and nothing of it reaches the disk', async () => {
  await allowPrivateWindows(browser);
  const id = await pi.run('Private title', bash('sleep 3600'));
  await pi.command(id, {
    type: 'prompt',
    message: 'Private prompt',
    streamingBehavior: 'followUp',
  });
  const tab = await openPrivate(browser, `${proxy.origin}/login`);
  await signIn(tab);
  await tab.go(`${proxy.origin}/?session=${id}`);
  await tab.reaches('working');

  const options = await browser.openPage('options');
  await options.page.evaluate(() => {
    window.written = [];
    chrome.storage.local.onChanged.addListener((changes) => window.written.push(changes));
  });
  await tab.page.bringToFront();
  await (await tab.find('.grip')).press('ArrowLeft');
  await tab.press('Force stop');
  await tab.reaches('idle');
  await expect.poll(() => draft(tab)).toBe('Private prompt');

  expect(proxy.asked().filter(({ url }) => url.startsWith('/api/'))).toEqual([]);
  const onDisk = await options.page.evaluate(async () =>
    JSON.stringify([window.written, await chrome.storage.local.get()]),
  );
  for (const trace of ['Private', id, proxy.origin]) expect(onDisk).not.toContain(trace);
});
