import { describe, expect, test } from 'vitest';
import { hour, minute, second } from '@/lib/model/time';
import { ask, bash, dies, hangs, neverReturns, prints, repeat, think } from './harness/agent.ts';
import { english } from './harness/browser.ts';
import { answer } from './harness/network.ts';
import { pass, until, useWorld } from './harness/world.ts';

const site = { stuckS: 30, autoStopS: 20 };

async function useAutoStop() {
  const world = useWorld();
  await world.setSite(site);
  return { ...world, headlines: () => world.browser.notifications.map(({ headline }) => headline) };
}

test('it is off until the user switches it on', async () => {
  const { watch, app } = useWorld();
  const { tab } = await watch('Hung', hangs);
  await pass(hour);
  expect([tab.state, tab.view.autoStopAt, app.commands()]).toEqual(['stuck', undefined, []]);
});

test('it warns, stops what stays stuck when the countdown ends, and says so', async () => {
  const { watch, browser, history, headlines } = await useAutoStop();
  const { session, tab } = await watch('Doomed', hangs);
  await until(() => tab.view.autoStopAt);
  const { autoStopAt } = tab.view;
  expect(autoStopAt - Date.now()).toBeCloseTo(20 * second, -3);
  await pass(minute);

  expect(session.runs[0].endedAt - autoStopAt).toSatisfy((ms) => ms >= 0 && ms < second);
  expect(headlines()).toEqual([
    english('notify_stuck_in', ['bash']),
    english('notify_auto_stopped'),
  ]);
  expect(browser.notifications[0].message).toContain(english('notify_auto_stop'));
  expect((await history())[0].receipt).toMatchObject({ outcome: 'settled', policy: 'auto-stop' });
});

test('it leaves alone what needs the user, and what is healthy', async () => {
  const { app, open, openPopup } = await useAutoStop();
  app.run('Asks', ask('Deploy?'));
  app.run('Prints seldom', bash('make', { printsEveryMs: 28 * second }));
  for (let count = 0; count < 6; count++) {
    app.run(`Quick calls ${count}`, repeat(200, think(6 * second), bash('ls', { ms: 20 })));
  }
  open();
  const popup = openPopup();
  await pass(15 * minute);
  expect([popup.sessions.length, app.commands()]).toEqual([8, []]);
});

test.each([0, 5, 19])(
  'it looks again, and spares one that woke %i s into the countdown',
  async (s) => {
    const { app, open, openPopup } = await useAutoStop();
    // Those that tabs show take the streams, so this one's output is seen only by a look.
    for (let count = 0; count < 6; count++) open(app.run(`Shown ${count}`, prints));
    // Its first line comes a second after the silence.
    const silentMs = (site.stuckS + s - 0.5) * second;
    const { id } = app.run('Wakes', bash('make', { silentMs, printsEveryMs: second }));
    const popup = openPopup();
    await until(() => popup.session(id)?.autoStopAt);
    await pass(2 * minute);
    expect([popup.session(id).state, app.commands()]).toEqual(['working', []]);
  },
);

test('it never acts on a session that it cannot read, and goes on counting afterwards', async () => {
  const { watch, network, app } = await useAutoStop();
  const { session, tab } = await watch('Hung', hangs);
  await until(() => tab.view.autoStopAt);
  await pass(19 * second);
  network.fault = (request, reply, forward) =>
    request.method === 'GET' ? answer(502)(request, reply) : forward();
  await pass(5 * minute);
  expect(app.commands()).toEqual([]);
  network.fault = undefined;
  await until(() => !session.isRunning);
});

test('switching it on gives a session that is already stuck the whole countdown', async () => {
  const { watch, setSite, app } = useWorld();
  await setSite({ stuckS: 30 });
  const { session } = await watch('Long stuck', hangs);
  await pass(10 * minute);
  await setSite(site);
  await pass(19 * second);
  expect(app.commands()).toEqual([]);
  await until(() => !session.isRunning, 2 * second);
});

test('it installs nothing, tries only once, and says that it needs the user', async () => {
  const { watch, app, headlines } = await useAutoStop();
  const { session, tab } = await watch('Ignores abort', neverReturns);
  await pass(10 * minute);
  expect([tab.view.receipt.outcome, tab.view.autoStopAt]).toEqual(['needs-consent', undefined]);
  expect([app.hasCompanion, session.run.stops.length]).toEqual([false, 1]);
  expect(headlines().at(-1)).toBe(
    english('notify_auto_stop_failed', [english('outcome_needs_consent')]),
  );

  await tab.command('consent', { stepId: tab.view.receipt.consent.stepId });
  await until(() => tab.view.receipt?.outcome === 'settled');
  expect([app.hasCompanion, session.isRunning]).toEqual([true, false]);
});

const interruptions = [
  ['the end of the worker', ({ browser }) => browser.endWorker()],
  ['a restart of the browser', ({ browser }) => browser.restart()],
  [
    'Pause and Resume',
    async ({ setSite }) => {
      await setSite({ ...site, paused: true });
      await pass(minute);
      await setSite(site);
    },
  ],
];

describe.each(interruptions)('after %s', (_, interrupt) => {
  test('a cancelled auto-stop stays cancelled, for that run alone', async () => {
    const world = await useAutoStop();
    const { session, tab } = await world.watch('Spared', hangs);
    const { session: doomed } = await world.watch('Doomed', hangs);
    await until(() => tab.view.autoStopAt);
    await tab.command('cancelAutoStop');
    await interrupt(world);
    await pass(10 * minute);
    expect([world.app.commands(session), doomed.isRunning]).toEqual([[], false]);

    const reopened = world.open(session);
    await until(() => reopened.state === 'stuck');
    expect(reopened.view.autoStopAt).toBeUndefined();
    await Promise.all([session.abort(), pass(100)]);
    session.prompt('Hangs again', hangs);
    await until(() => !session.isRunning, 2 * minute);
  });

  test('beyond the hourly cap a run is still stopped, and not continued, and that is said', async () => {
    const world = await useAutoStop();
    const carryOn = () => world.setSite({ ...site, carryOn: true });
    await carryOn();
    world.open();
    const rescued = ['One', 'Two', 'Three'].map((title) => world.app.run(title, hangs));
    await pass(2 * minute);
    expect(rescued.map(({ runs }) => runs.length)).toEqual([2, 2, 2]);
    await interrupt(world);
    await carryOn();

    const { session, tab } = await world.watch('Four', hangs);
    await until(() => tab.view.autoStopAt);
    await pass(second);
    expect(world.browser.notifications.at(-1).message).toContain(
      english('auto_stop_capped', ['3']),
    );
    await pass(minute);
    expect([world.app.commands(session), world.headlines().at(-1)]).toEqual([
      ['abort'],
      english('notify_auto_stopped'),
    ]);
    await pass(hour);
    expect(session.runs).toHaveLength(1);
  });
});

test('a promise of a Continue that the cap then breaks is taken back in so many words', async () => {
  const { app, open, browser, setSite } = await useAutoStop();
  await setSite({ ...site, carryOn: true });
  const sessions = ['One', 'Two', 'Three', 'Four'].map((title) =>
    app.run(title, think(10 * second), dies('stop')),
  );
  open();
  await pass(3 * minute);
  const left = sessions.filter(({ runs }) => runs.length === 1);
  expect(left).toHaveLength(1);
  const told = browser.notifications.filter(({ id }) => id.includes(left[0].id));
  expect(told.map(({ message }) => message.split('\n')[1])).toEqual([
    english('notify_auto_continue'),
    english('auto_stop_capped', ['3']),
  ]);
});

test('it leaves a run whose stop would lose something, and Force stop then asks', async () => {
  const { watch, app } = await useAutoStop();
  const { session, tab } = await watch('Hung', hangs);
  // Only an image is sent with no text.
  session.prompt('');
  await pass(2 * minute);
  expect([tab.state, tab.view.autoStopAt]).toEqual(['stuck', undefined]);

  await tab.forceStop();
  await until(() => tab.view.receipt?.consent);
  expect([app.commands(), tab.view.actors[0].diagnosis.reason]).toEqual([[], 'quiet']);
  await tab.command('consent', { stepId: tab.view.receipt.consent.stepId });
  await until(() => !session.isRunning);
});
