import { expect, test } from 'vitest';
import { fakeBrowser } from 'wxt/testing/fake-browser';
import { reportOf } from '@/components/options/report';
import { minute, second } from '@/lib/model/time';
import { checkSource } from '@/lib/profiles/check';
import { fromBackup } from '@/lib/storage/backup';
import { fromStoredReceipt, storedHistory } from '@/lib/storage/history';
import { storedProfiles } from '@/lib/storage/profiles';
import { storedSettings } from '@/lib/storage/settings';
import { changeSite, seenSites } from '@/lib/storage/sites';
import { gatherMessages } from '@/modules/locales';
import exported from '../fixtures/release-82a00e3/export.json';
import released from '../fixtures/release-82a00e3/storage.json';
import { hangs, say } from './harness/agent.ts';
import { pass, until, useWorld } from './harness/world.ts';

const [origin] = Object.keys(released.seenSites);

async function useUpgrade() {
  const world = useWorld();
  world.browser.grants.add('http://agents.test/*');
  await world.browser.quit();
  await fakeBrowser.storage.local.set(released);
  world.browser.launch();
  world.browser.emit('runtime.onInstalled', { reason: 'update' });
  await pass(minute);
  return { ...world, app: world.addApp(origin) };
}

test('an update changes nothing that was stored, and all of it opens', async () => {
  await useUpgrade();
  expect(await fakeBrowser.storage.local.get()).toMatchObject(released);
  const items = [storedSettings, storedProfiles, storedHistory, seenSites];
  expect(await Promise.all(items.map((item) => item.getValue()))).toEqual([
    released.settings,
    released.profiles,
    released.history,
    released.seenSites,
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
  expect((await history()).slice(2)).toEqual(released.history);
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

test('its receipts keep their requests, failures and steps', () => {
  const entryOf = (outcome) => released.history.find(({ receipt }) => receipt?.outcome === outcome);
  const badGateway = { cause: 'server-error', status: 502 };
  expect(fromStoredReceipt(entryOf('unconfirmed').receipt)).toMatchObject({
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
  expect(report(released.history.find(({ receipt }) => receipt?.consented))).toMatch(
    /stop: settled.*1\. `abort`.*2\. `install`.*4\. `settle-after-install`/s,
  );
});

test.each(['en', 'zh_CN'])('each message that its history may show has %s text', (language) => {
  const stored = [...JSON.stringify(released.history).matchAll(/"key":"(\w+)"/g)];
  // The release's other headlines, which only PentAGI's receipts have.
  const headlines = ['pentagi_done_fresh', 'pentagi_done_start', 'pentagi_done_discard'];
  const keys = [...stored.map(([, key]) => key), ...headlines];
  const messages = gatherMessages(process.cwd(), language);
  expect(keys).toContain('outcome_repaired');
  expect(keys.filter((key) => !messages.has(key))).toEqual([]);
});
