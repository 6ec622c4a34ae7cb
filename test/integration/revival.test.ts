import { describe, expect, test, vi } from 'vitest';
import { fakeBrowser } from 'wxt/testing/fake-browser';
import { savedWatchers } from '@/lib/background/saved-watchers';
import { minute, second } from '@/lib/model/time';
import { bash, hangs, prints, say } from './harness/agent.ts';
import { PlainApp } from './harness/plain-app.ts';
import { origin, pass, until, useWorld } from './harness/world.ts';

test('the worker can be ended mid-watch, and no clock is reset or alarm repeated', async () => {
  const { watch, browser, history, setSite } = useWorld();
  await setSite({ stuckS: 60 });
  // Only the worker's memory dates the last output of a call.
  const printsOnce = bash('make', { printsEveryMs: second, fallsSilentMs: 1.5 * second });
  const { tab } = await watch('Printed once', printsOnce);
  await pass(40 * second);
  browser.endWorker();
  await until(() => tab.state === 'stuck', 23 * second);
  await pass(second);
  browser.endWorker();
  await pass(minute);
  expect(tab.states).toEqual(['working', 'stuck']);
  expect([(await history()).length, browser.notifications.length]).toEqual([1, 1]);
});

test('a run that printed while the worker was away is not stuck on its return', async () => {
  const { watch, browser, setSite } = useWorld();
  await setSite({ stuckS: 10 });
  const { tab } = await watch('Prints', prints);
  tab.close();
  for (let count = 0; count < 5; count++) {
    await pass(35 * second);
    browser.endWorker();
  }
  expect(browser.notifications).toEqual([]);
});

test('with no tab open, an ended worker comes back by itself and watches on', async () => {
  const { watch, browser } = useWorld();
  const { tab } = await watch('Unattended', hangs);
  tab.close();
  browser.endWorker();
  await until(() => browser.notifications.length === 1, 6 * minute);
});

test("what one server saves holds nothing of another's, so that its stop waits for no other", async () => {
  const { watch, browser, network } = useWorld();
  const { session, tab } = await watch('Hangs', hangs);
  const other = new PlainApp(network);
  const otherTab = other.open(browser, other.createSession());
  await until(() => otherTab.view);
  const set = vi.spyOn(fakeBrowser.storage.session, 'set');
  await tab.forceStop();
  await pass(second);
  const saves = set.mock.calls
    .map((it) => JSON.stringify(it))
    .filter((it) => it.includes(session.id));
  expect(saves).not.toEqual([]);
  expect(saves.filter((it) => it.includes(other.origin))).toEqual([]);
});

test('with no tab it watches what still runs, and then lets the server go', async () => {
  const { watch, browser, network, openPopup } = useWorld();
  const { session, tab } = await watch('Left behind', say(2 * minute));
  tab.close();
  const popup = openPopup();
  await pass(minute);
  expect(popup.session(session.id).state).toBe('working');
  expect(await savedWatchers()).toHaveLength(1);

  await pass(1.5 * minute);
  network.requests = [];
  await pass(10 * minute);
  expect([network.requests, await fakeBrowser.alarms.getAll()]).toEqual([[], []]);
  expect(await savedWatchers()).toEqual([]);
  expect(await browser.stored('busyServers')).toEqual({});
});

describe.each([
  ['a restart of the browser', ({ browser }) => browser.restart()],
  [
    'Pause and Resume',
    async ({ setSite }) => {
      await setSite({ paused: true });
      await pass(minute);
      await setSite({});
    },
  ],
  [
    "an edit of the site's profile",
    () => fakeBrowser.storage.local.set({ profiles: { [origin]: '{}' } }),
  ],
])('after %s, with the tabs closed', (_, interrupt) => {
  test('a server that was busy is picked up again', async () => {
    const world = useWorld();
    for (const title of ['One', 'Two', 'Three']) world.app.run(title, prints);
    const { tab } = await world.watch('Four', prints);
    tab.close();
    await interrupt(world);
    const popup = world.openPopup();
    await pass(20 * second);
    expect(popup.sessions.map(({ state }) => state)).toEqual(Array(4).fill('working'));
  });

  test('one that was idle is not asked', async () => {
    const world = useWorld();
    const { tab } = await world.watch('Brief', say(second));
    await until(() => tab.state === 'idle');
    tab.close();
    world.network.requests = [];
    await interrupt(world);
    await pass(minute);
    expect(world.network.requests).toEqual([]);
  });
});

test('a paused site is not asked, even after a restart, and its tab resumes with it', async () => {
  const { watch, setSite, network, browser, open } = useWorld();
  const { session, tab } = await watch('Busy', prints);
  await setSite({ paused: true });
  expect(tab.isRetired).toBe(true);
  network.requests = [];
  await browser.restart();
  const reopened = open(session);
  await pass(5 * minute);
  expect([network.requests, session.streams.size]).toEqual([[], 0]);
  await setSite({});
  await until(() => reopened.state === 'working', 5 * second);
});

test('a remote site that was revoked is forgotten, though it was busy', async () => {
  const { addApp, open, browser, network, setSettings } = useWorld();
  const remote = addApp('http://pi.example:8080');
  browser.grants.add('http://pi.example/*');
  await setSettings({ sites: { [remote.origin]: { enabled: true } } });
  const tab = open(remote.run('Busy', prints));
  await until(() => tab.state === 'working');

  await setSettings({ sites: {} });
  network.requests = [];
  await browser.restart();
  await pass(minute);
  expect([network.requests, await browser.stored('busyServers')]).toEqual([[], {}]);
});

test('a tab left open from another app on that port never takes the watcher', async () => {
  const { open, app, setSettings, browser, openPopup } = useWorld();
  const leftover = open(undefined, { backend: 'opencode' });
  await pass(minute);
  const tab = open(app.run('New app', prints));
  const popup = openPopup();
  await until(() => tab.state === 'working');

  for (const disturb of [() => setSettings({ tools: {} }), () => browser.endWorker()]) {
    await disturb();
    await pass(10 * second);
    expect([leftover.isRetired, tab.isRetired, tab.state]).toEqual([true, false, 'working']);
    expect(popup.servers).toMatchObject([{ backend: 'pi-web' }]);
  }
});
