import { expect, test } from 'vitest';
import { hour, minute, second } from '@/lib/model/time';
import { hangs, prints, say, think } from './harness/agent.ts';
import { english } from './harness/browser.ts';
import { pass, until, useWorld } from './harness/world.ts';

/** A server that was opened once, and has had no tab for a while. */
async function useKnownServer(prepare, presence?) {
  const world = useWorld();
  await prepare(world);
  const tab = world.open(undefined, presence);
  await pass(10 * second);
  tab.close();
  await pass(2 * minute);
  world.network.requests.length = 0;
  return world;
}

const reasons = [
  ['the switch', ({ lookAfter }) => lookAfter()],
  ['auto-stop', ({ setSite }) => setSite({ autoStopS: 20 })],
  ['a budget', ({ setSettings }) => setSettings({ budget: { minutes: 5 } })],
];

test('with nothing switched on, it is left alone', async () => {
  const { network } = await useKnownServer(() => {});
  await pass(hour);
  expect(network.requests).toEqual([]);
});

test.each(reasons)(
  'with %s, a run begun elsewhere is found and stopped, after a restart too',
  async (_, prepare) => {
    const { app, browser } = await useKnownServer(prepare);
    await browser.restart();
    await pass(10 * minute);
    const { runs } = app.run('From the phone', hangs);
    await until(() => runs[0].endedAt, 10 * minute);
  },
);

test('it is polled once a minute, however often the worker ends, and at once for the popup', async () => {
  const { network, browser, app, openPopup } = await useKnownServer(reasons[1][1]);
  for (let half = 0; half < 20; half++) {
    await pass(30 * second);
    browser.endWorker();
  }
  expect(network.requests.filter(({ path }) => path === '/api/agent/running').length).toBeOneOf([
    9, 10, 11,
  ]);
  await pass(35 * second);
  app.run('From the phone', prints);
  const popup = openPopup();
  await until(() => popup.sessions.length === 1, 2 * second);
});

test.each([
  ['paused', ({ setSite }) => setSite({ paused: true })],
  ['forgotten', ({ browser }) => browser.profile.storage.local.set({ seenSites: {} })],
  ['no longer looked after', ({ lookAfter }) => lookAfter(null)],
])('a site that is %s gets no more requests', async (_, end) => {
  const world = await useKnownServer(reasons[0][1]);
  await end(world);
  await pass(5 * second);
  world.network.requests.length = 0;
  await pass(10 * minute);
  expect(world.network.requests).toEqual([]);
});

test('a borrowed login is kept for that only while the switch is on', async () => {
  const credentials = { authorization: 'Bearer a-borrowed-token' };
  const { network, browser, lookAfter } = await useKnownServer(
    async (world) => {
      await world.setSite({ autoStopS: 20 });
      await world.lookAfter();
    },
    { credentials },
  );
  async function isHeld() {
    network.requests.length = 0;
    await pass(2 * minute);
    const stored = JSON.stringify(await browser.profile.storage.session.get(null));
    return [
      network.requests.at(-1).headers.authorization !== undefined,
      stored.includes('borrowed'),
    ];
  }
  expect(await isHeld()).toEqual([true, true]);
  await lookAfter(null);
  expect(await isHeld()).toEqual([false, false]);
});

test('the computer is kept awake only while the switch is on and something runs', async () => {
  const { watch, browser, lookAfter, app } = useWorld();
  await watch('Works', say(2 * minute));
  expect(browser.keepsAwake).toBe(false);
  await lookAfter();
  await until(() => browser.keepsAwake, second);
  await until(() => !browser.keepsAwake, 3 * minute);
  app.run('Works too', prints);
  await until(() => browser.keepsAwake);
  await lookAfter(null);
  await until(() => !browser.keepsAwake, second);
});

test.each([
  ['was streaming and stays silent', [say(20 * second), think(hour)], 18, 'stuck'],
  ['was streaming and goes on', [say(5 * minute)], 18, 'working'],
  ['had not begun to write', [think(hour)], 8, 'working'],
  ['had long been silent', [say(2 * second), think(hour)], 40, 'working'],
  ['runs a silent command', [say(10 * second), hangs], 18, 'working'],
])('after a sleep, a model that %s', async (_, script, sleepsAtS, state) => {
  const { watch, sleep, browser } = useWorld();
  const { tab } = await watch('Laptop', script);
  await pass((sleepsAtS + 3) * second);
  sleep(hour);
  await pass(25 * second);
  expect(tab.state).toBe('working');
  await pass(20 * second);
  expect(tab.state).toBe(state);
  expect(browser.notifications.map(({ headline }) => headline)).toEqual(
    state === 'stuck' ? [english('notify_lost')] : [],
  );
});
