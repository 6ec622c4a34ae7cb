import { expect, onTestFinished, test } from 'vitest';
import { serve } from '../../rig/loopback.ts';
import { useBrowser } from '../../rig/suite.ts';
import { edited } from '../../unit/support/profiles.ts';

const browser = useBrowser();

test('a quoted token is not shown, and is no longer sent once the page has cleared it', async () => {
  const sent = [];
  const app = await serve(({ url, headers: { authorization } }, response) => {
    if (!url.startsWith('/api/')) {
      const page = "<script>localStorage.token = 'k3y/Zq8w'</script>";
      return response.writeHead(200, { 'content-type': 'text/html' }).end(page);
    }
    sent.push(authorization);
    const tool = `curl?${encodeURIComponent(authorization)}`;
    response.writeHead(authorization ? 200 : 401).end(JSON.stringify({ status: 'busy', tool }));
  });
  onTestFinished(app.close);
  const headers = { Authorization: { from: 'localStorage', key: 'token', prefix: 'Bearer ' } };
  const profiles = { [app.origin]: edited({ version: 2, origin: app.origin, headers }) };
  await browser.inExtension((items) => chrome.storage.local.set(items), { profiles });
  const tab = await browser.open(`${app.origin}/chat/s`);
  await tab.reaches('working');
  await expect.poll(() => tab.text()).toContain('curl?Bearer%20…');

  // Just after a poll, and with no change in the page that would make the overlay look.
  sent.length = 0;
  await expect.poll(() => sent).not.toEqual([]);
  await tab.page.evaluate(() => localStorage.clear());
  sent.length = 0;
  await tab.reaches('offline');
  expect(new Set(sent)).toEqual(new Set([undefined]));
});
