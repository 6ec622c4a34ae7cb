import { describe, expect, test } from 'vitest';
import { minute, second } from '@/lib/model/time';
import { bash, hangs, refused, say, think } from './harness/agent.ts';
import { english } from './harness/browser.ts';
import { answer, when } from './harness/network.ts';
import { costOf } from './harness/plain-app.ts';
import { carryOn, scene } from './harness/scene.ts';
import { pass, until, useWorld } from './harness/world.ts';

// A choice holds for what it was made about, whatever comes between, and for nothing else.

const limit = refused('429: {"message":"Usage limit reached. Try again in 2 minutes."}');
const sentTo = ({ stops, continues }) => ({ stops: stops.length, continues: continues.length });

async function onPiWeb(site, ...script) {
  const world = useWorld();
  await world.setSite(site);
  const pushes = await world.receivePushes();
  const { session, tab } = await world.watch('Job', ...script);
  const prompts = () => session.runs.map(({ prompt }) => prompt);
  return { ...world, session, tab, pushes, prompts };
}

/** The network is slow, so Carry on's stop has begun but has not gone out. */
async function asItsStopBegins() {
  const it = await scene('hangs');
  await until(() => it.tab.view.autoStopAt);
  it.network.latencyMs = 300;
  await until(() => it.tab.view.journal);
  return it;
}

describe('Dismiss on an outage', () => {
  async function dismissOutage({ network, tab }, meanwhile?) {
    network.fault = answer(502);
    await until(() => tab.state === 'offline');
    await meanwhile?.();
    await tab.send('dismissOutage', { server: tab.server.key });
    await pass(40 * second);
    expect([tab.server.wasBusy, tab.server.sessions]).toEqual([false, []]);
    network.fault = undefined;
    await pass(3 * minute);
  }

  test('leaves a Cancel standing', async () => {
    const it = await scene('hangs');
    await until(() => it.tab.view.autoStopAt);
    await it.tab.command('cancelAutoStop');
    await dismissOutage(it);
    expect([it.tab.state, sentTo(it.run)]).toEqual(['stuck', { stops: 0, continues: 0 }]);
  });

  test('leaves a Force stop that did not get through standing', async () => {
    const it = await onPiWeb(carryOn, hangs);
    await until(() => it.tab.state === 'slow');
    await dismissOutage(it, () => it.tab.forceStop().then(() => pass(15 * second)));
    expect([it.session.isRunning, it.prompts()]).toEqual([false, ['Job']]);
  });

  test('leaves a dismissed early end dismissed', async () => {
    const it = await scene('dies', {});
    it.other.begin('works');
    await until(() => it.tab.view.continueOffer);
    await it.tab.command('dismiss');
    await it.lookAfter();
    await dismissOutage(it);
    expect([it.run.continues, it.headlines().length]).toEqual([[], 1]);
  });

  test('leaves a run with no decision looked after', async () => {
    const it = await scene('hangs');
    await dismissOutage(it);
    expect(sentTo(it.run)).toEqual({ stops: 1, continues: 1 });
  });
});

test.each([
  ['dies', (actor) => actor.end('empty')],
  ['hangs', (actor) => Object.assign(actor.last, { kind: 'hangs' })],
])("a run that undid the user's stop, and then %s, is not continued", async (_, goWrong) => {
  const { tab, actor } = await scene('works');
  await tab.forceStop();
  await until(() => tab.state === 'idle');
  const again = actor.begin('works', 'itself');
  await until(() => tab.view.restart);
  goWrong(actor);
  await pass(2 * minute);
  expect([actor.isBusy, again.continues]).toEqual([false, []]);
});

describe('as an automatic action begins', () => {
  test('Force stop keeps Continue from following', async () => {
    const { tab, run } = await asItsStopBegins();
    await tab.forceStop();
    await pass(minute);
    expect(sentTo(run)).toEqual({ stops: 1, continues: 0 });
  });

  test('Keep waiting calls it off', async () => {
    const { tab, run } = await asItsStopBegins();
    await tab.command('keepWaiting');
    await pass(minute);
    expect(sentTo(run)).toEqual({ stops: 0, continues: 0 });
  });

  test('Cancel calls off the Continue of a wait that the user had asked for', async () => {
    const { tab, network, prompts } = await onPiWeb({}, think(8 * second), limit);
    await until(() => tab.view.continueOffer);
    await tab.command('waitOut', { offerId: tab.view.continueOffer.id });
    await pass(100 * second);
    network.latencyMs = 500;
    await until(() => tab.view.journal);
    await tab.command('cancelAction');
    await pass(minute);
    expect(prompts()).toEqual(['Job']);
  });
});

describe("another device's prompt", () => {
  test('during a countdown gets a whole budget', async () => {
    const it = await scene(
      'spends',
      { ...carryOn, autoStopS: 120 },
      {},
      { budget: { costUsd: 60 } },
    );
    await pass(45 * second);
    it.actor.end('empty');
    await pass(minute);
    expect(it.tab.view.autoAction).toBe('continue');
    const next = it.actor.begin('spends');
    await pass(2 * minute);
    expect(costOf(next)).toBeGreaterThanOrEqual(60);
    expect(it.headlines()).not.toContain(english('notify_carried_on'));
  });

  test("during a wait is not told of as Unstick's doing", async () => {
    const { tab, session, browser } = await onPiWeb(carryOn, think(8 * second), limit);
    await until(() => tab.state === 'waiting');
    await pass(20 * second);
    session.prompt('Something else', say(20 * second));
    await pass(minute);
    expect([browser.notifications.length, tab.view.deeds]).toEqual([1, []]);
  });
});

test.each([
  ['with different countdowns', 90, 0],
  ['on an app whose runs are slow to start', 22, 4000],
])('two browsers %s still give up', async (_, autoStopS, startDelayMs) => {
  const it = await scene('dies', carryOn, { startDelayMs });
  it.actor.continuesAs = 'dies';
  const { browser } = await it.openSecond();
  await it.setSite({ autoStopS }, browser);
  await pass(10 * minute);
  expect(it.actor.runs).toHaveLength(3);
});

test('a Cancel silences the push for that trouble, and not for a later one', async () => {
  const script = [bash('make', { ms: 60 * second }), say(60 * second), limit];
  const { tab, pushes } = await onPiWeb(carryOn, ...script);
  await until(() => tab.view.autoStopAt);
  await tab.command('cancelAutoStop');
  await until(() => tab.state === 'working');
  expect(pushes).toEqual([]);
  await pass(6 * minute);
  expect(pushes).toHaveLength(1);
});

test('Tell me when it ends tells of an end whose Continue is then cancelled', async () => {
  const it = await scene('works', carryOn, {}, { notify: { stuck: false, needsYou: false } });
  await it.tab.command('tellWhenDone', { actorId: 'main' });
  it.actor.end('empty');
  await until(() => it.tab.view.autoAction === 'continue');
  await it.tab.command('cancelAutoStop');
  await pass(2 * minute);
  expect(it.headlines()).toHaveLength(1);
});

test('a Cancel reaches the other browser, though the server failed to take it at first', async () => {
  const it = await scene('dies', { ...carryOn, autoStopS: 60 }, { sharesDecisions: true });
  await it.openSecond();
  await until(() => it.tab.view.autoStopAt);
  it.network.fault = when(({ path }) => path === '/share', answer(502));
  await it.tab.command('cancelAutoStop');
  await pass(8 * second);
  it.network.fault = undefined;
  await pass(2 * minute);
  expect(it.run.continues).toEqual([]);
});

describe('with two actors', () => {
  test.each(['cancelAutoStop', 'keepWaiting'])('%s, even twice, is for one', async (command) => {
    const { tab, run, other } = await scene('hangs');
    const second = other.begin('works');
    await until(() => tab.view.autoStopAt);
    for (const _ of [1, 2]) await tab.command(command, { actorId: 'main' });
    second.kind = 'hangs';
    await pass(2 * minute);
    expect([run.stops.length, second.stops.length]).toEqual([0, 1]);
  });

  test("a Force stop that meets the other's is not forgotten", async () => {
    const { tab, network, run, other } = await scene('hangs');
    const helped = other.begin('hangs');
    await until(() => tab.view.actors.every(({ diagnosis }) => diagnosis.state === 'stuck'));
    network.latencyMs = 300;
    await tab.forceStop('main');
    await tab.forceStop('helper');
    await pass(minute);
    expect([run, helped].map(sentTo)).toEqual(Array(2).fill({ stops: 1, continues: 0 }));
  });

  test("a prompt to one leaves the other's Continue", async () => {
    const { tab, run, other } = await scene('dies');
    await until(() => tab.view.autoAction === 'continue');
    tab.prompt(other, 'works');
    await pass(2 * minute);
    expect(run.continues).toHaveLength(1);
  });

  test('a prompt to one leaves the other kept stopped', async () => {
    const { tab, actor, other } = await scene('works', {});
    await tab.command('keepStopped', { actorId: 'main' });
    await until(() => tab.state === 'idle');
    tab.prompt(other, 'works');
    await pass(10 * second);
    const again = actor.begin('works', 'itself');
    await pass(minute);
    expect(again.how).toBe('abort');
  });
});

test("the user's run after a stop is no restart, though it was first seen before it had started", async () => {
  const { tab, actor, app } = await scene('works', {});
  await tab.forceStop();
  await until(() => tab.state === 'idle');
  app.startDelayMs = 8 * second;
  tab.prompt(actor, 'works');
  await until(() => tab.state === 'working');
  await pass(10 * second);
  expect(tab.view.restart).toBeUndefined();
});

test("the app's Stop holds, though it is read only after Carry on's stop has begun", async () => {
  const { tab, app, session, actor, run, browser } = await scene('deaf', carryOn, {
    sharesDecisions: true,
  });
  await until(() => tab.view.autoStopAt);
  await pass(tab.view.autoStopAt - Date.now() - 200);
  const loading = app.open(browser, session, { isLoading: true });
  loading.pressStop(actor);
  await pass(1500);
  loading.inject();
  await pass(minute);
  expect([actor.isBusy, run.continues]).toEqual([false, []]);
});

test('two actors that pass their budgets together are stopped together', async () => {
  const { run, other } = await scene('spends', {}, {}, { budget: { costUsd: 20 } });
  const helped = other.begin('spends');
  await until(() => run.endedAt && helped.endedAt);
  expect(Math.abs(run.endedAt - helped.endedAt)).toBeLessThan(2 * second);
});
