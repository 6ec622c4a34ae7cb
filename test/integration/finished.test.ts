import { expect, test } from 'vitest';
import { day, minute, second } from '@/lib/model/time';
import { answers, dies, hangs, prints, say } from './harness/agent.ts';
import { english } from './harness/browser.ts';
import { pass, until, useWorld } from './harness/world.ts';

const asks = [say(10 * second), answers('Two are old. Should I pin them or replace them?')];

function useList() {
  const world = useWorld();
  return {
    ...world,
    listed: async () => (await world.browser.stored('finished', 'session')) ?? [],
  };
}

test('a run that ends unseen is listed with its last sentence, which stays off the disk, and is no alarm', async () => {
  const { watch, browser, listed } = useList();
  const { tab } = await watch('Update', asks);
  tab.close();
  await pass(10 * minute);
  const run = { title: 'Update', project: 'project', isQuestion: true };
  expect(await listed()).toMatchObject([
    { ...run, lastWords: 'Should I pin them or replace them?' },
  ]);
  expect([browser.notifications, (await browser.toolbar()).badge]).toEqual([[], '']);
  expect(JSON.stringify(await browser.profile.storage.local.get(null))).not.toContain('pin them');

  await browser.restart();
  await pass(second);
  expect(await listed()).toMatchObject([run]);
  await pass(day);
  await browser.restart();
  await pass(second);
  expect([await listed(), await browser.stored('finished')]).toEqual([[], []]);
});

test.each([
  ['is looked at', { hasFocus: true }, 0],
  ['is in front of an empty chair', { hasFocus: true, activeAt: 0 }, 1],
  ['is in a private window', { incognito: true }, 1],
])('one that %s', async (_, presence, count) => {
  const { app, open, listed, browser } = useList();
  open(app.run('Update', asks), presence);
  await pass(minute);
  expect(await listed()).toHaveLength(count);
  expect((await browser.stored('finished')) ?? []).toHaveLength(presence.incognito ? 0 : count);
});

test.each([
  ['is opened', ({ tab }) => tab.activate()],
  ['runs again', ({ session }) => session.prompt('Pin them', prints)],
  ['is dismissed', ({ browser }) => browser.profile.storage.session.set({ finished: [] })],
])('it goes for good when it %s', async (_, act) => {
  const world = useList();
  const { session, tab } = await world.watch('Update', asks);
  await until(async () => (await world.listed()).length === 1);
  await act({ ...world, session, tab });
  await pass(10 * second);
  tab.change({ hasFocus: false });
  await pass(minute);
  expect(await world.listed()).toEqual([]);
});

test.each([
  ['ends early', [say(10 * second), dies('length')], () => {}],
  ['the user stops', hangs, ({ tab }) => tab.pressStop()],
  ['is stopped from another device', hangs, ({ session }) => session.abort()],
])('a run that %s has not finished', async (_, script, act) => {
  const { watch, listed } = useList();
  void act(await watch('Update', script));
  await pass(minute);
  expect(await listed()).toEqual([]);
});

test.each([
  [null, ['Finished']],
  [{}, []],
])('one switch tells of each such end, but not under Look after: %j', async (night, told) => {
  const { watch, setSettings, lookAfter, browser } = useList();
  await setSettings({ notify: { stuck: false, needsYou: false, finished: true } });
  await lookAfter(night);
  (await watch('Update', asks)).tab.close();
  await pass(5 * minute);
  expect(browser.notifications.map(({ headline }) => headline)).toEqual(told);
});

test('what Unstick did stays with the run, and no notification of it is left in the morning', async () => {
  const { watch, lookAfter, listed, browser } = useList();
  await lookAfter();
  (await watch('Night', hangs)).tab.close();
  await pass(20 * minute);
  const deeds = ['stop', 'continue'].map((action) => ({ by: 'carry-on', action, fault: 'hang' }));
  expect(await listed()).toMatchObject([{ deeds }]);
  expect(browser.notifications.map(({ headline }) => headline)).toEqual([
    english('notify_stuck_in', ['bash']),
  ]);
  expect(await browser.shownNotifications()).toEqual([]);
});
