import { expect, test } from 'vitest';
import { hour, minute, second } from '@/lib/model/time';
import { continueRequest } from '@/lib/model/views';
import { english } from './harness/browser.ts';
import { costOf, PlainApp } from './harness/plain-app.ts';
import { pass, until, useWorld } from './harness/world.ts';

/** A run that spends a dollar a second, under a budget of $60. Polls are 6 s apart. */
async function useSpender(site = {}) {
  const world = useWorld();
  const app = new PlainApp(world.network);
  const session = app.createSession();
  const [actor] = session.actors;
  const setSite = (more) => world.setSettings({ sites: { [app.origin]: { ...site, ...more } } });
  await world.setSettings({ budget: { costUsd: 60 }, notify: { stuck: false, needsYou: false } });
  await setSite({});
  const tab = app.open(world.browser, session);
  actor.continuesAs = 'spends';
  const run = actor.begin('spends');
  await until(() => tab.view);
  const headlines = () => world.browser.notifications.map(({ headline }) => headline);
  return { ...world, app, session, actor, run, tab, setSite, headlines };
}

const isWithinAPollOf = (budget) => (cost) => cost >= budget && cost <= budget + 6;
const [near, stopped] = ['near', 'over'].map((it) => english(`notify_${it}_budget`));

test('it warns, stops with auto-stop off and no tab open, and leaves one entry', async () => {
  const { tab, run, headlines, history } = await useSpender();
  tab.close();
  await pass(hour);
  expect(costOf(run)).toSatisfy(isWithinAPollOf(60));
  expect(headlines()).toEqual([near, stopped]);
  expect(await history()).toMatchObject([
    { state: 'failed', why: 'over-budget', receipt: { outcome: 'settled', policy: 'budget' } },
  ]);
});

test('each Continue grants as much again, beyond the hourly cap, and Carry on sends none', async () => {
  const { tab, actor } = await useSpender({ autoStopS: 5, carryOn: true });
  for (let round = 1; round <= 5; round++) {
    await pass(3 * minute);
    expect([actor.runs.length, tab.state]).toEqual([round, 'failed']);
    expect(costOf(actor.last)).toSatisfy(isWithinAPollOf(60));
    const request = continueRequest(tab.view, tab.view.continueOffer, 'Go on');
    await tab.send('startAction', { server: tab.server.key, request });
  }
});

test("a site's budget comes before the overall one", async () => {
  const { run } = await useSpender({ budget: { costUsd: 200 } });
  await pass(hour);
  expect(costOf(run)).toSatisfy(isWithinAPollOf(200));
});

test.each(['a pause', 'a restart of the browser', 'the end of the worker'])(
  'what a run and its automatic Continue have used outlasts %s, and so does the stop',
  async (what) => {
    const world = await useSpender({ autoStopS: 2, carryOn: true });
    const { browser, actor, run, setSite, headlines, openPopup } = world;
    async function interrupt() {
      if (what === 'the end of the worker') return browser.endWorker();
      await (what === 'a pause' ? setSite({ paused: true }) : browser.quit());
      await pass(2 * second);
      await (what === 'a pause' ? setSite({}) : browser.launch());
    }
    await pass(40 * second);
    actor.end('empty');
    await until(() => actor.runs.length === 2);
    await pass(9 * second);
    await interrupt();
    await pass(10 * minute);
    expect(costOf(run) + costOf(actor.last)).toSatisfy(isWithinAPollOf(60));

    await interrupt();
    const popup = openPopup();
    await pass(10 * minute);
    expect(popup.sessions).toMatchObject([{ state: 'failed', continueOffer: {} }]);
    expect(actor.runs).toHaveLength(2);
    expect(headlines().filter((it) => it === near || it === stopped)).toEqual([near, stopped]);
  },
);
