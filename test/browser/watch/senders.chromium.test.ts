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
  // A message of an unknown type gets an error too, so the words are checked.
  const refusal = (words) => ({
    err: expect.objectContaining({ message: expect.stringContaining(words) }),
  });

  const stop = { server, request: { action: 'stop', sessionId: id, actorId: id } };
  expect(await sendFrom(stranger, 'startAction', stop)).toEqual(refusal('not watched'));
  const notForPages = refusal('Not for web pages');
  expect(await sendFrom(watched, 'goTo', { server, origin: pi.origin })).toEqual(notForPages);
  const install = { server: { origin: proxy.origin, backend: 'pi-web' }, action: 'install' };
  expect(await sendFrom(watched, 'companion', install)).toEqual(notForPages);
  await sendFrom(watched, 'consent', { server, sessionId: id, stepId: 'install' });

  await sendFrom(watched, 'startAction', stop);
  await watched.reaches('idle');
  expect(proxy.commands().map(({ body }) => body)).toEqual(['{"type":"abort"}']);
  expect(existsSync(pi.companionFile)).toBe(false);
});
