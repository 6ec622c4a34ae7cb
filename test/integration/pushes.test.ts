import { expect, test } from 'vitest';
import { hour, minute, second } from '@/lib/model/time';
import { ask, bash, hangs, neverReturns, prints, say } from './harness/agent.ts';
import { english } from './harness/browser.ts';
import { answer, refuse, when } from './harness/network.ts';
import { origin, pass, pushOrigin, until, useWorld } from './harness/world.ts';

async function usePushes(site = {}, more?) {
  const world = useWorld();
  await world.setSite({ stuckS: 30, ...site });
  return { ...world, pushes: await world.receivePushes(more) };
}

const isPush = ({ url }) => url.origin === pushOrigin;

test('with no address, nothing goes anywhere but to the app', async () => {
  const { watch, network, lookAfter } = useWorld();
  await lookAfter();
  await watch('Asks', ask('Deploy?'));
  await pass(10 * minute);
  expect(new Set(network.requests.map(({ url }) => url.origin))).toEqual(new Set([origin]));
});

test('a push has the name, the reason and a link, no arguments, and is sent once across restarts', async () => {
  const { watch, pushes, browser } = await usePushes();
  const { session } = await watch('Deploy', bash('curl -u secret'));
  await pass(2 * minute);
  browser.endWorker();
  await pass(2 * minute);
  await browser.restart();
  await pass(10 * minute);
  expect(pushes).toMatchObject([
    { title: 'Deploy', body: 'Stuck in bash', link: `${origin}/?session=${session.id}` },
  ]);
});

test.each([
  ['a hang that Carry on mends', hangs, { autoStopS: 5, carryOn: true }, []],
  ['a hang that is only stopped', hangs, { autoStopS: 5 }, [english('notify_auto_stopped')]],
  [
    'a hang that a stop does not end',
    neverReturns,
    { autoStopS: 5, carryOn: true },
    ['Stuck in never_returns'],
  ],
  ['a healthy run', prints, { autoStopS: 5 }, []],
  [
    'two questions in a row',
    [ask('One?', minute), ask('Two?')],
    {},
    ['Allow asks_first?', 'Allow asks_first?'],
  ],
])('%s', async (_, script, site, bodies) => {
  const { watch, pushes } = await usePushes(site);
  await watch('Night', script);
  await pass(20 * minute);
  expect(pushes.map(({ body }) => body)).toEqual(bodies);
});

test('a busy server that goes down is one push', async () => {
  const { watch, pushes, app } = await usePushes();
  await watch('Night', prints);
  app.kill();
  await pass(hour);
  expect(pushes).toMatchObject([{ body: english('notify_not_watching') }]);
});

test('so is one session that can no longer be read', async () => {
  const { watch, pushes, network } = await usePushes();
  const { session } = await watch('Night', prints);
  network.fault = when(({ path }) => path.includes(session.id), answer(500));
  session.unload();
  await pass(20 * minute);
  expect(pushes).toMatchObject([{ title: 'Night', body: english('notify_unreadable') }]);
});

test.each([
  ['stays at the machine', true, 0],
  ['has just walked away', false, 1],
])('a session in front of a user who %s', async (_, stays, count) => {
  const { app, open, pushes } = await usePushes();
  const tab = open(app.run('Asks', say(20 * second), ask('Deploy?')), {
    hasFocus: true,
    activeAt: Date.now(),
  });
  await pass(minute);
  expect([tab.state, pushes]).toEqual(['needs-you', []]);
  if (stays) tab.change({ activeAt: Date.now() });
  await pass(10 * minute);
  expect(pushes).toHaveLength(count);
});

test('nothing of a private window is pushed', async () => {
  const { app, open, pushes } = await usePushes();
  const tab = open(app.run('Asks', ask('Deploy?')), { incognito: true });
  await pass(10 * minute);
  expect([tab.state, pushes]).toEqual(['needs-you', []]);
});

test('a failed push is tried again, even by a new worker', async () => {
  const { watch, pushes, network, browser } = await usePushes();
  network.fault = when(isPush, refuse, 2);
  await watch('Asks', ask('Deploy?'));
  await until(() => network.requests.some(isPush));
  await pass(second);
  browser.endWorker();
  await pass(20 * minute);
  expect([pushes.length, await browser.stored('failedPush')]).toEqual([1, undefined]);
});

test.each([
  [503, 4],
  [403, 1],
])(
  'after HTTP %i it is tried %i times and then shown, without its address',
  async (status, tries) => {
    const { watch, network, browser } = await usePushes();
    network.fault = when(isPush, answer(status));
    await watch('Asks', ask('Deploy?'));
    await pass(hour);
    expect(network.requests.filter(isPush)).toHaveLength(tries);
    const { settings: _settings, ...stored } = await browser.profile.storage.local.get(null);
    expect(stored.failedPush).toEqual({
      at: expect.any(Number),
      title: 'Asks',
      reason: { key: 'push_refused', args: [`${status}`] },
    });
    expect(JSON.stringify(stored)).not.toContain('2586');
  },
);

test('the heartbeat goes each minute while the switch is on, with or without a server', async () => {
  const { pushes, lookAfter, browser } = await usePushes(
    {},
    { heartbeatUrl: `${pushOrigin}/beat` },
  );
  await pass(5 * minute);
  expect(pushes).toEqual([]);
  await lookAfter({ until: Date.now() + 10.5 * minute });
  await until(async () => (await browser.toolbar()).badge === 'on');
  for (let half = 0; half < 30; half++) {
    await pass(30 * second);
    browser.endWorker();
  }
  expect(pushes.map(({ path }) => path)).toEqual(Array(11).fill('/beat'));
  expect([(await browser.toolbar()).badge, await browser.stored('lookAfter')]).toEqual([
    '',
    undefined,
  ]);
});

test('a push that failed is not tried again once its question is over', async () => {
  const { watch, pushes, network } = await usePushes();
  network.fault = when(isPush, answer(500));
  await watch('Asks', [ask('Deploy?', 30 * second), prints].flat());
  await pass(50 * second);
  expect(network.requests.filter(isPush)).not.toEqual([]);
  network.fault = undefined;
  await pass(10 * minute);
  expect(pushes).toEqual([]);
});
