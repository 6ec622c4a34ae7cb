import { describe, expect, test } from 'vitest';
import { fakeBrowser } from 'wxt/testing/fake-browser';
import { reportOf } from '@/components/options/report';
import { minute, second } from '@/lib/model/time';
import { keyOf } from '@/lib/model/views';
import { checkSource } from '@/lib/profiles/check';
import { fromBackup } from '@/lib/storage/backup';
import { busyServers } from '@/lib/storage/busy-servers';
import { storedHistory } from '@/lib/storage/history';
import { storedProfiles } from '@/lib/storage/profiles';
import { storedSettings } from '@/lib/storage/settings';
import { changeSite, seenSites } from '@/lib/storage/sites';
import { gatherMessages } from '@/modules/locales';
import exported from '../fixtures/release-82a00e3/export.json';
import released from '../fixtures/release-82a00e3/storage.json';
import secondRelease from '../fixtures/release-ed3cef5/storage.json';
import { hangs, say } from './harness/agent.ts';
import { pass, until, useWorld } from './harness/world.ts';

const [origin] = Object.keys(released.seenSites);

async function useUpgrade(stored = released) {
  const world = useWorld();
  world.browser.grants.add('http://agents.test/*');
  await world.browser.quit();
  await fakeBrowser.storage.local.set(stored);
  await Promise.all([storedHistory, busyServers].map((item) => item.migrate()));
  world.browser.launch();
  world.browser.emit('runtime.onInstalled', { reason: 'update' });
  await pass(minute);
  return { ...world, app: world.addApp(origin) };
}

/** An entry of today's history, under the names of version 1. */
function asVersion1({ receipt, ...entry }) {
  if (!receipt) return entry;
  const { request, failure, policy, consentedSteps, steps, ...same } = receipt;
  const oldSteps = steps.map(({ failure, ...step }) => ({ ...step, trouble: failure }));
  const flags = { automatic: Boolean(policy), consented: Boolean(consentedSteps) };
  return {
    ...entry,
    receipt: { ...same, ...flags, order: request, trouble: failure, steps: oldSteps },
  };
}

const withFlags = ({ receipt, ...entry }) =>
  receipt ? { ...entry, receipt: { automatic: false, consented: false, ...receipt } } : entry;

describe.for([
  ['0.1', released],
  ['0.2', secondRelease],
])('what release %s stored', ([, stored]) => {
  test('opens whole, and only the history and the busy servers change', async () => {
    await useUpgrade(stored);
    const { history, busyServers: _busy, ...unchanged } = stored;
    expect(await fakeBrowser.storage.local.get()).toMatchObject(unchanged);
    const items = [storedSettings, storedProfiles, seenSites];
    expect(await Promise.all(items.map((item) => item.getValue()))).toEqual([
      stored.settings,
      stored.profiles ?? {},
      stored.seenSites,
    ]);
    expect((await storedHistory.getValue()).map(asVersion1)).toEqual(history.map(withFlags));
  });

  test('is the same if a page and the worker both migrate it', async () => {
    await useUpgrade(stored);
    const once = await storedHistory.getValue();
    await fakeBrowser.storage.local.remove('history$');
    await storedHistory.migrate();
    expect(await storedHistory.getValue()).toEqual(once);
  });

  test.each(['en', 'zh_CN'])('has %s text for each message in its history', (language) => {
    const keys = [...JSON.stringify(stored.history).matchAll(/"args":\[[^\]]*\],"key":"(\w+)"/g)];
    const messages = gatherMessages(process.cwd(), language);
    expect(keys.length).toBeGreaterThan(3);
    expect(keys.map(([, key]) => key).filter((key) => !messages.has(key))).toEqual([]);
  });
});

test("a run that 0.2 watched is watched on, with the user's Cancel and the hour's count", async () => {
  const { browser, app } = useWorld();
  const [spared, other] = [app.run('Spared', hangs), app.run('Other', hangs)];
  await storedSettings.setValue({
    ...secondRelease.settings,
    sites: { [app.origin]: { autoStopS: 10, carryOn: true } },
  });
  await browser.quit();
  const id = { backend: 'pi-web', origin: app.origin };
  const autoStops = [Date.now() - minute];
  const sessions = {
    [spared.id]: { [spared.id]: { isSpared: true } },
    [other.id]: { [other.id]: {} },
  };
  await fakeBrowser.storage.local.remove('busyServers$');
  await fakeBrowser.storage.local.set({
    busyServers: { [keyOf(id)]: { id, autoStops, sessions } },
  });
  await busyServers.migrate();
  browser.launch();
  await pass(10 * minute);
  expect([spared.isRunning, other.isRunning]).toEqual([true, false]);
  expect((await busyServers.getValue())[keyOf(id)].autoStops).toEqual([
    ...autoStops,
    expect.any(Number),
  ]);
});

test('its export opens as the settings that it was made from', () => {
  expect(fromBackup(exported)).toEqual(released.settings);
});

test.each(Object.entries(released.profiles))('its profile for %s is valid', (address, source) => {
  expect(checkSource(source).profile).toMatchObject({ origin: address, version: 1 });
});

test('its settings hold, and its history and sites are added to', async () => {
  const { app, open, history, browser } = await useUpgrade();
  const session = app.run('After the update', hangs);
  const tab = open(session);
  await until(() => tab.isRetired, second);

  await changeSite(origin, { without: [] });
  await until(() => tab.state === 'slow', 30 * second);
  await until(() => !session.isRunning, 2 * minute);
  const [{ startedAt, endedAt }] = session.runs;
  // Stuck after 45 s, and auto-stopped 60 s later.
  expect((endedAt - startedAt) / second).toSatisfy((seconds) => seconds >= 105 && seconds < 110);
  await pass(second);
  expect((await history()).slice(2).map(asVersion1)).toEqual(released.history.map(withFlags));
  expect(await browser.stored('seenSites')).toEqual(released.seenSites);
});

test('the prompts that it kept reach the composer, once', async () => {
  const { app, open, browser } = await useUpgrade();
  await changeSite(origin, { without: [] });
  const [[key, prompts]] = Object.entries(released.handedBack);
  const session = app.createSession(key.split(' ').at(-1));
  session.prompt('Build the site', say(second));
  const tab = open(session);
  await pass(minute);
  expect([tab.composer, await browser.stored('handedBack')]).toEqual([prompts, {}]);
});

test('its receipts keep their requests, failures and steps', async () => {
  const history = await (await useUpgrade()).history();
  const entryOf = (outcome) => history.find(({ receipt }) => receipt?.outcome === outcome);
  const badGateway = { cause: 'server-error', status: 502 };
  expect(entryOf('unconfirmed').receipt).toMatchObject({
    request: { action: 'stop' },
    failure: badGateway,
    steps: [{ id: 'abort', failure: badGateway }],
  });

  const report = (entry) => reportOf(entry, { unstickVersion: '1', withArguments: true });
  expect(report(entryOf('unconfirmed'))).toMatch(
    /stop: unconfirmed.*sleep 3600.*server-error 502/s,
  );
  expect(report(entryOf('needs-consent'))).toMatch(
    /stop-ignored.*`abort`: no-answer after 900 ms/s,
  );
  expect(report(history.find(({ receipt }) => receipt?.consentedSteps))).toMatch(
    /stop: settled.*1\. `abort`.*2\. `install`.*4\. `settle-after-install`/s,
  );
});

test.each(['en', 'zh_CN'])("the headlines of PentAGI's receipts have %s text", (language) => {
  const headlines = ['pentagi_done_fresh', 'pentagi_done_start', 'pentagi_done_discard'];
  const messages = gatherMessages(process.cwd(), language);
  expect(headlines.filter((key) => !messages.has(key))).toEqual([]);
});
