// Only Chromium lets a test speak as a content script.
import { existsSync } from 'node:fs';
import { expect, test } from 'vitest';
import { bash } from '../../rig/pi-web/page.ts';
import { usePiWeb } from '../../rig/pi-web/suite.ts';

const { pi, proxy, browser, watch } = usePiWeb();

test('a tab has no say over another origin, and cannot install the companion', async () => {
  const { id, tab: watched } = await watch('Guarded', bash('sleep 3600'));
  const stranger = await browser.open(pi.url(id));
  await stranger.reaches('working');
  const sendFrom = ({ page }, type, data) =>
    page
      .extensionRealms()[0]
      .evaluate((message) => chrome.runtime.sendMessage(message), { type, data, timestamp: 0 });
  const server = `${proxy.origin} `;
  const refusal = { err: expect.anything() };

  const order = { action: 'stop', sessionId: id, actorId: id };
  expect(await sendFrom(stranger, 'order', { server, order })).toEqual(refusal);
  expect(await sendFrom(watched, 'goTo', { server, origin: pi.origin })).toEqual(refusal);
  const address = { origin: proxy.origin, backend: 'pi-web' };
  expect(await sendFrom(watched, 'addOn', { address, action: 'install' })).toEqual(refusal);
  await sendFrom(watched, 'consent', { server, sessionId: id });

  await sendFrom(watched, 'order', { server, order });
  await watched.reaches('idle');
  expect(proxy.commands().map(({ body }) => body)).toEqual(['{"type":"abort"}']);
  expect(existsSync(pi.companionFile)).toBe(false);
});
