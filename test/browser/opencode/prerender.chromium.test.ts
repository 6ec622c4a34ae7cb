import { expect, test } from 'vitest';
import { calling, hungTool } from '../../rig/opencode/scenes.ts';
import { useLossyProxy, useOpenCode } from '../../rig/opencode/suite.ts';
import { inWorker } from '../../rig/worker.ts';

const { app, browser } = useOpenCode();
const proxy = useLossyProxy(app);

/** Through the extension, since the driver loses a page when a prerendered one takes its place. */
const pageAt = (address) =>
  inWorker(
    browser,
    async ({ chrome }, url) => {
      const tab = (await chrome.tabs.query({})).find((one) => one.url === url);
      const [{ result }] = await chrome.scripting.executeScript({
        target: { tabId: tab.id },
        func: () => ({
          wasPrerendered: performance.getEntriesByType('navigation')[0].activationStart > 0,
          state: document.querySelector('unstick-overlay')?.dataset.state,
        }),
      });
      return result;
    },
    address,
  );

test('a page that was prerendered gets its overlay when it is shown', async () => {
  const { id } = await calling(app, 'Ahead of time', hungTool);
  const address = app.url(id, proxy.origin);
  const rules = JSON.stringify({ prerender: [{ urls: [address] }] });
  proxy.setFault(({ url }, response, forward) => {
    if (url !== '/links') return forward();
    response.writeHead(200, { 'content-type': 'text/html' });
    response.end(`<script type="speculationrules">${rules}</script><a href="${address}">Open</a>`);
  });
  const tab = await browser.open(`${proxy.origin}/links`);
  await expect.poll(() => proxy.requests.join()).toContain(`/session/${id}/message`);

  await tab.page.click('a');
  await expect.poll(() => pageAt(address)).toEqual({ wasPrerendered: true, state: 'working' });
});
