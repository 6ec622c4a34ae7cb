import { describe, expect, test } from 'vitest';
import { day, hour, minute, second } from '@/lib/model/time';
import { continueRequest } from '@/lib/model/views';
import { bash, refused, say, think } from './harness/agent.ts';
import { english } from './harness/browser.ts';
import { origin, pass, until, useWorld } from './harness/world.ts';

const inFourMinutes = '429: {"message":"Usage limit reached. Try again in 4 minutes."}';

/** A session whose provider refuses each request until `liftsAt`. */
async function useLimit({
  error = inFourMinutes,
  lastsMs = 4 * minute,
  site = { autoStopS: 20, carryOn: true },
} = {}) {
  const world = useWorld();
  await world.setSite(site);
  const pushes = await world.receivePushes();
  const provider = { liftsAt: Date.now() + 8 * second + lastsMs };
  const ask = (run) => (Date.now() < provider.liftsAt ? refused(error)(run) : undefined);
  world.app.scripts.get = () => [ask, say(8 * second)];
  const first = (title) => {
    const { get } = world.app.scripts;
    world.app.scripts.get = () => [think(8 * second), ask];
    const session = world.app.run(title);
    world.app.scripts.get = get;
    return session;
  };
  const session = first('Limited');
  const tab = world.open(session);
  await until(() => tab.view?.continueOffer);
  const headlines = () => world.browser.notifications.map(({ headline }) => headline);
  const continueNow = () =>
    tab.send('startAction', {
      server: tab.server.key,
      request: continueRequest(tab.view, tab.view.continueOffer, 'Now'),
    });
  return { ...world, session, tab, provider, pushes, first, headlines, continueNow };
}

const startsOf = ({ runs }) => runs.slice(1).map(({ startedAt }) => startedAt);
const isJustAfter = (time) => (at) => at >= time && at < time + 15 * second;

test('it waits, sends one Continue just after the named time, and says so only once that works', async () => {
  const { session, tab, provider, browser, headlines, pushes } = await useLimit();
  expect(tab.view).toMatchObject({
    state: 'waiting',
    actors: [{ diagnosis: { reason: 'limit' } }],
  });
  expect((await browser.toolbar()).badge).toBe('');
  tab.close();
  await pass(hour);
  expect(startsOf(session)).toEqual([expect.toSatisfy(isJustAfter(provider.liftsAt))]);
  expect(headlines()).toEqual([
    expect.stringMatching(/^Usage limit · resumes \d/),
    english('notify_carried_on'),
  ]);
  expect(pushes).toEqual([]);
});

test.each([
  ['the end of the worker', ({ browser }) => browser.endWorker()],
  ['a restart of the browser', ({ browser }) => browser.restart()],
  ['a short sleep', ({ sleep }) => sleep(2 * minute)],
])('a wait outlasts %s', async (_, interrupt) => {
  const it = await useLimit();
  it.tab.close();
  await pass(30 * second);
  await interrupt(it);
  await pass(hour);
  expect(startsOf(it.session)).toEqual([expect.toSatisfy(isJustAfter(it.provider.liftsAt))]);
});

test('sessions that share a limit resume a few seconds apart, beyond the hourly cap, after a long sleep too', async () => {
  const { session, first, sleep } = await useLimit();
  const sessions = [session, ...'BCDEF'.split('').map((title) => first(title))];
  await pass(minute);
  sleep(2 * hour);
  const wokeAt = Date.now();
  await pass(5 * minute);
  const starts = sessions.flatMap(startsOf).sort();
  expect([starts.length, starts.at(-1) - wokeAt]).toEqual([
    6,
    expect.toSatisfy((ms) => ms < 90 * second),
  ]);
  for (const [at, time] of starts.slice(1).entries())
    expect(time - starts[at]).toBeGreaterThan(3 * second);
});

test('an overload is tried less and less often, announces nothing until it passes, and is no strike', async () => {
  const { session, tab, headlines } = await useLimit({
    error: '529 Overloaded',
    lastsMs: 40 * minute,
  });
  tab.close();
  await pass(2 * hour);
  const gaps = session.runs
    .slice(1)
    .map((run, at) => (run.startedAt - session.runs[at].endedAt) / minute);
  expect(gaps.map((gap) => Math.floor(gap * 2) / 2)).toEqual([0.5, 1, 2, 4, 8, 15, 15]);
  expect(headlines()).toEqual([
    expect.stringMatching(/^Provider unavailable/),
    english('notify_carried_on'),
  ]);
});

test('after six hours of that it gives up, with one push', async () => {
  const { session, tab, pushes } = await useLimit({ error: '529 Overloaded', lastsMs: day });
  tab.close();
  await pass(8 * hour);
  expect(session.runs.at(-1).startedAt - session.runs[0].endedAt).toSatisfy(
    (ms) => ms > 5.7 * hour && ms < 6.1 * hour,
  );
  expect(pushes).toMatchObject([{ title: 'Limited', body: english('notify_gave_up') }]);
}, 300_000);

test.each([
  ['no credit', '402 Your credit balance is too low', english('notify_account')],
  ['a bad key', '401 Invalid API key', english('notify_account')],
  ['a limit of days', '429 Usage limit. Try again in 3 days.', expect.stringContaining('lifts at')],
])('%s is only reported', async (_, error, body) => {
  const { app, tab, pushes } = await useLimit({ error, lastsMs: day });
  await pass(hour);
  expect([tab.state, app.commands(), pushes]).toEqual([
    'failed',
    [],
    [expect.objectContaining({ body })],
  ]);
});

test('a limit that lifts after the switch ends is only reported, and waited for if that is put off', async () => {
  const { tab, lookAfter, session } = await useLimit({ site: {} });
  await lookAfter({ until: Date.now() + 3 * minute });
  await pass(second);
  expect(tab.state).toBe('failed');
  await lookAfter({ until: Date.now() + hour });
  await until(() => tab.state === 'waiting');
  await until(() => session.runs.length === 2, 5 * minute);
});

test('a wait that the switch no longer covers becomes a need', async () => {
  const { tab, pushes, app, setSettings } = await useLimit();
  await setSettings({ sites: { [origin]: {} } });
  await pass(10 * minute);
  expect([tab.state, pushes.length, app.commands()]).toEqual(['failed', 1, []]);
});

describe.each([
  ['Carry on', { autoStopS: 20, carryOn: true }],
  ['one click', {}],
])('a wait by %s', (by, site) => {
  async function useWait(options?) {
    const it = await useLimit({ site, ...options });
    const wait = () => it.tab.command('waitOut', { offerId: it.tab.view.continueOffer.id });
    if (by === 'one click') {
      expect(it.tab.state).toBe('failed');
      await wait();
    }
    await until(() => it.tab.state === 'waiting');
    return { ...it, wait };
  }

  test('goes on through wrong times, until a run gets somewhere', async () => {
    const { session, provider, tab } = await useWait({ lastsMs: 10 * minute });
    await pass(20 * minute);
    expect([session.runs.length, tab.state]).toEqual([4, 'idle']);
    provider.liftsAt = Date.now() + day;
    session.prompt('Later');
    await pass(minute);
    expect(tab.state).toBe(by === 'one click' ? 'failed' : 'waiting');
  });

  test('can be cancelled, for good, and taken up again', async () => {
    const { tab, app, browser, open, session, wait } = await useWait();
    await tab.command('cancelAutoStop');
    await until(() => tab.state === 'failed');
    await wait();
    await until(() => tab.state === 'waiting');
    await tab.command('cancelAutoStop');
    await browser.restart();
    const again = open(session);
    await pass(hour);
    expect([again.state, app.commands()]).toEqual(['failed', []]);
  });

  test("ends with the user's own prompt", async () => {
    const { tab, provider, app } = await useWait();
    provider.liftsAt = 0;
    tab.post({ type: 'prompt', message: 'Something else' });
    await pass(hour);
    expect(app.commands()).toEqual([]);
  });

  test('goes on after a Continue now that is refused too', async () => {
    const { session, continueNow, tab } = await useWait();
    await continueNow();
    await pass(10 * minute);
    expect([session.runs.map(({ prompt }) => prompt.slice(0, 4)), tab.state]).toEqual([
      ['Limi', 'Now', 'Your'],
      'idle',
    ]);
  });
});

test('a Continue that meets the same lasting error says so, and one that gets somewhere first does not', async () => {
  const error = (id) => `400 tool_use ${id} has no tool_result`;
  const { tab, app, continueNow, headlines } = await useLimit({ error: error('a1') });
  expect(tab.view.continueOffer.isRepeat).toBe(false);
  app.scripts.get = () => [refused(error('b2'))];
  await continueNow();
  await until(() => tab.view.continueOffer?.isRepeat);
  await pass(second);
  expect(headlines()).toEqual([english('notify_ended_early'), english('notify_failed_again')]);

  app.scripts.get = () => [bash('ls', { ms: 10 * second }), refused(error('c3'))];
  await continueNow();
  await pass(minute);
  expect(tab.view.continueOffer.isRepeat).toBe(false);
});
