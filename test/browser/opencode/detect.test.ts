import { expect, test } from 'vitest';
import { appears, has, stopButton } from '../../rig/opencode/page.ts';
import { calling, hungTool } from '../../rig/opencode/scenes.ts';
import { useLossyProxy, useOpenCode } from '../../rig/opencode/suite.ts';

const { app, browser } = useOpenCode();
const proxy = useLossyProxy(app);
const marker = 'oc-theme-preload-script';

test('an app that identifies itself only later gets its overlay then', async () => {
  const { id } = await calling(app, 'Late', hungTool);
  proxy.setFault(async ({ url }, response, forward) => {
    if (!url.startsWith('/server/')) return forward();
    const html = await (await fetch(app.origin + url)).text();
    response.writeHead(200, { 'content-type': 'text/html' });
    response.end(html.replace(`id="${marker}"`, ''));
  });
  const tab = await browser.open(app.url(id, proxy.origin));
  await appears(tab, stopButton);
  expect(await has(tab, 'unstick-overlay')).toBe(false);

  await tab.page.evaluate(
    (id) => document.head.append(Object.assign(document.createElement('script'), { id })),
    marker,
  );
  await tab.press('Force stop');
  await tab.reaches('idle');
  expect(await app.status(id)).toBe('idle');
});
