import { expect, test } from 'vitest';
import { minute } from '@/lib/model/time';
import { isShown } from '@/lib/storage/history';
import { hangs } from './harness/agent.ts';
import { pass, until, useWorld } from './harness/world.ts';

/** Ann has stopped a run, so it is in the popup and in the history. */
async function afterAnn(options = {}) {
  const world = useWorld();
  const session = world.app.run("Ann's secret plan", hangs);
  const tab = world.open(session, { user: 'ann', ...options });
  const popup = world.openPopup();
  await pass(6 * minute);
  await tab.forceStop();
  await until(() => tab.view.receipt);
  tab.change({ sessionId: undefined, user: undefined });
  const titles = async () => (await world.history()).filter(isShown).map(({ title }) => title);
  return { ...world, session, tab, popup, titles };
}

test("the next user sees nothing of the first one's, whose history is there on their return", async () => {
  const { app, tab, popup, titles, session } = await afterAnn();
  const before = await titles();
  expect([before[0], popup.session(session.id).title]).toEqual(Array(2).fill("Ann's secret plan"));

  tab.change({ user: 'bob' });
  await pass(1000);
  expect([await titles(), popup.sessions, tab.server.sessions]).toEqual([[], [], []]);

  const bobs = app.run("Bob's run", hangs);
  tab.change({ sessionId: bobs.id });
  await pass(6 * minute);
  expect([tab.state, await titles()]).toEqual(['stuck', ["Bob's run"]]);

  await tab.forceStop();
  await until(() => tab.view.receipt);
  tab.change({ sessionId: undefined, user: 'ann' });
  await pass(1000);
  expect(await titles()).toEqual(before);
});

test('one who signs in again loses nothing', async () => {
  const { tab, popup, titles, session } = await afterAnn();
  const before = await titles();
  tab.change({ user: 'ann' });
  await pass(1000);
  expect([await titles(), popup.session(session.id).receipt.outcome]).toEqual([before, 'settled']);
});

test('a change of user is seen across a restart', async () => {
  const { browser, open, titles } = await afterAnn();
  await browser.restart();
  open(undefined, { user: 'bob' });
  await pass(1000);
  expect(await titles()).toEqual([]);
});

test("a private window's user is another login, and stays off the disk", async () => {
  const { browser, open, titles } = await afterAnn();
  const before = [await titles(), await browser.stored('users')];
  for (const user of ['bob', 'cy']) open(undefined, { user, incognito: true });
  await pass(1000);
  expect([await titles(), await browser.stored('users')]).toEqual(before);
});
