import { expect, test } from 'vitest';
import { goes, requestDock } from '../../rig/opencode/page.ts';
import { calling, hungTool, needsPermission, outcomes } from '../../rig/opencode/scenes.ts';
import { useLossyProxy, useOpenCode } from '../../rig/opencode/suite.ts';
import { endWorker } from '../../rig/worker.ts';

const { app, browser } = useOpenCode();
const proxy = useLossyProxy(app);

async function open(id, state) {
  const tab = await browser.open(app.url(id, proxy.origin));
  await tab.reaches(state);
  return tab;
}

test('Force stop works at 5 s of latency, and clears the permission', async () => {
  const { id } = await calling(app, 'Far away', needsPermission);
  const tab = await open(id, 'needs-you');
  proxy.setFault((_request, _response, forward) => setTimeout(forward, 5000));
  await tab.press('Force stop');
  await tab.reaches('idle', { timeoutMs: 100_000 });
  await expect.poll(() => tab.text()).toContain('Stopped');
  expect([await app.status(id), await app.requests()]).toEqual(['idle', []]);
  await goes(tab, requestDock);
});

test('a revived worker that can read nothing still sends Force stop, and then confirms it', async () => {
  const { id } = await calling(app, 'Unread', hungTool);
  const tab = await open(id, 'working');
  proxy.setFault(({ url }, response, forward) => {
    if (!url.includes('/abort')) return response.writeHead(502).end();
    proxy.setFault(undefined);
    forward();
  });
  await endWorker(browser);
  await tab.page.bringToFront();
  await tab.reaches('offline');
  const states = await tab.recordStates();
  await tab.press('Force stop');
  await tab.reaches('idle');
  await expect.poll(() => tab.text()).toContain('Stopped');
  expect(await tab.text()).not.toContain('Repair');
  expect(await states()).not.toContain('interrupted');
  expect([proxy.aborts().length, await outcomes(app, id)]).toEqual([1, ['error']]);
});

test('a directory that fails during a run is offline alone, and keeps its Force stop', async () => {
  const good = await open((await calling(app, 'Good', hungTool)).id, 'working');
  const states = await good.recordStates();
  const id = await app.runIn(app.otherProject, 'Bad', { calls: [hungTool] });
  const bad = await open(id, 'working');
  proxy.setFault(({ method, url }, response, forward) =>
    method === 'GET' && url.endsWith(encodeURIComponent(app.otherProject))
      ? response.writeHead(500).end()
      : forward(),
  );
  await bad.reaches('offline');
  await bad.press('Force stop');
  await expect.poll(() => app.status(id)).toBe('idle');
  expect(await states()).toEqual(['working']);
});
