import { expect, test } from 'vitest';
import { fakeBrowser } from 'wxt/testing/fake-browser';
import { minute, second } from '@/lib/model/time';
import { historyLength } from '@/lib/storage/history';
import { noteSite } from '@/lib/storage/sites';
import { ask, bash, hangs, repeat, say } from './harness/agent.ts';
import { answer } from './harness/network.ts';
import { origin, pass, until, useWorld } from './harness/world.ts';

test('an incident and its stop are two entries, newest first, with the call', async () => {
  const { watch, history } = useWorld();
  const { tab } = await watch('Deploy', bash('sleep 3600'));
  await until(() => tab.state === 'stuck', 6 * minute);
  await tab.forceStop();
  await pass(minute);
  const common = { origin, title: 'Deploy', call: { tool: 'bash', args: 'command: sleep 3600' } };
  expect(await history()).toMatchObject([
    { ...common, receipt: { outcome: 'settled', request: { action: 'stop' } } },
    {
      ...common,
      state: 'stuck',
      why: 'quiet',
      timeline: [{ state: 'working' }, { state: 'slow' }, { state: 'stuck' }],
    },
  ]);
});

test('the history keeps only its newest entries', async () => {
  const { watch, history } = useWorld();
  const script = repeat(historyLength + 5, ask('Go on?', second), say(second));
  const { session } = await watch('Asks often', script);
  await until(() => !session.isRunning, 10 * minute);
  const entries = await history();
  expect(entries).toHaveLength(historyLength);
  expect(Date.now() - entries[0].at).toBeLessThan(3 * second);
});

test('watchers that start together, and a page that writes meanwhile, lose no site', async () => {
  const { addApp, open, browser } = useWorld();
  browser.apiMs = 5;
  const origins = [1, 2, 3].map((port) => `http://localhost:${port}`);
  for (const address of origins) open(addApp(address).run('Together', hangs));
  // The options page, at every moment at which the worker may be between its read and its write.
  for (let port = 10; port < 30; port++) {
    origins.push(`http://localhost:${port}`);
    void noteSite(origins.at(-1), 'pi-web');
    await pass(11);
  }
  await pass(second);
  expect(Object.keys(await browser.stored('seenSites')).sort()).toEqual(origins.sort());
});

/** Everything that can be stored of a server happens to it. Returns all that went to the disk. */
async function writesOfAnEventfulDay(incognito) {
  const { app, open, browser, network, setSite } = useWorld();
  await setSite({ stuckS: 30, autoStopS: 20 });
  const writes = [];
  fakeBrowser.storage.local.onChanged.addListener((changes) => void writes.push(changes));

  const session = app.run('Secret title', bash('secret command'));
  session.prompt('Secret follow-up');
  const tab = open(session, { incognito });
  tab.hasComposer = false;
  await until(() => tab.view?.autoStopAt);
  await tab.command('cancelAutoStop');
  network.fault = answer(502);
  await pass(minute);
  network.fault = undefined;
  await until(() => tab.state === 'stuck');
  await tab.forceStop();
  await until(() => tab.view.receipt);
  browser.endWorker();
  await pass(10 * second);
  tab.hasComposer = true;
  await pass(10 * second);
  expect(tab.composer).toEqual(['Secret follow-up']);
  return writes;
}

test("nothing of a private window reaches the disk, but the log's own words", async () => {
  const writes = await writesOfAnEventfulDay(true);
  expect(new Set(writes.flatMap(Object.keys))).toEqual(new Set(['log']));
  expect(JSON.stringify(writes)).not.toMatch(/secret|127\.0|30141/i);
});

test('while the same day in a normal window does', async () => {
  const keys = (await writesOfAnEventfulDay(false)).flatMap(Object.keys);
  expect(keys).toEqual(
    expect.arrayContaining(['busyServers', 'handedBack', 'history', 'log', 'seenSites']),
  );
});
