import { describe, expect, test, vi } from 'vitest';
import { hour, minute, second } from '@/lib/model/time';
import { continueRequest, requestFor } from '@/lib/model/views';
import { english } from './harness/browser.ts';
import { answer, swallow, when } from './harness/network.ts';
import { PlainApp } from './harness/plain-app.ts';
import { carryOn, scene } from './harness/scene.ts';
import { pass, until, useWorld } from './harness/world.ts';

const pressContinue = (tab, view = tab.view) =>
  tab.send('startAction', {
    server: tab.server.key,
    request: continueRequest(view, view.continueOffer, 'Go on'),
  });
const keepStopped = (tab) => tab.command('keepStopped', { actorId: 'main' });
const tellWhenDone = (tab) => tab.command('tellWhenDone', { actorId: 'main' });

async function keptStopped(options?) {
  const it = await scene('works', {}, options);
  await it.tab.forceStop();
  await until(() => it.tab.state === 'idle');
  it.actor.begin('works', 'itself');
  await until(() => it.tab.view.restart);
  await keepStopped(it.tab);
  await until(() => it.tab.state === 'idle');
  return it;
}

describe.each([
  ['the end of the worker', ({ browser }) => browser.endWorker()],
  ['a restart of the browser', ({ browser }) => browser.restart()],
  [
    'Pause and Resume',
    async ({ setSite }) => {
      await setSite({ paused: true });
      await pass(minute);
      await setSite({});
    },
  ],
])('after %s', (_, interrupt) => {
  test.each([true, false])(
    'a run whose Stop was ignored is not continued (ids: %s)',
    async (hasIds) => {
      const it = await scene('deaf', carryOn, { hasIds });
      it.tab.pressStop(it.actor);
      await until(() => it.tab.state === 'stuck');
      await interrupt(it);
      await pass(10 * minute);
      expect([it.run.how, it.run.continues]).toEqual(['abort', []]);
    },
  );

  test('a cancelled Continue is not sent, and its end is not announced again', async () => {
    const it = await scene('dies');
    await until(() => it.tab.view.autoAction === 'continue');
    await it.tab.command('cancelAutoStop');
    await pass(second);
    await interrupt(it);
    await pass(10 * minute);
    expect([it.run.continues, it.headlines()]).toEqual([[], [english('notify_ended_early')]]);
  });

  test('Tell me when it ends still does', async () => {
    const it = await scene('works');
    await tellWhenDone(it.tab);
    await interrupt(it);
    await pass(minute);
    it.actor.end('well');
    await pass(minute);
    expect(it.headlines()).toEqual([english('notify_ended_well')]);
  });

  test('Keep stopped still does', async () => {
    const it = await keptStopped();
    await interrupt(it);
    await pass(minute);
    const nag = it.actor.begin('works', 'itself');
    await pass(minute);
    expect(nag.how).toBe('abort');
  });
});

describe('two stuck actors', () => {
  test('are each announced, and one is still auto-stopped once the user has stopped the other', async () => {
    const it = await scene('hangs', { ...carryOn, carryOn: false });
    const second = it.other.begin('hangs');
    await until(() => it.tab.view.actors.every(({ diagnosis }) => diagnosis.state === 'stuck'));
    await it.tab.forceStop();
    await pass(minute);
    expect([it.run.how, second.how]).toEqual(['abort', 'abort']);
    expect(
      it.browser.notifications.map(({ title, message }) => [message.split('\n')[0], title]),
    ).toEqual([
      [english('notify_stuck_in', ['bash']), 's1 · main'],
      [english('notify_stuck_in', ['bash']), 's1 · helper'],
      [english('notify_auto_stopped'), 's1 · helper'],
    ]);
  });

  test('a healthy one beside a stuck one is left alone', async () => {
    const it = await scene('hangs');
    const healthy = it.other.begin('works');
    await pass(10 * minute);
    expect([it.run.continues.length, healthy.stops]).toEqual([1, []]);
  });
});

describe('the offer to Continue', () => {
  async function stopped() {
    const it = await scene('hangs', { stuckS: 30, slowS: 10 });
    await until(() => it.tab.state === 'stuck');
    await it.tab.forceStop();
    await until(() => it.tab.view.continueOffer);
    return it;
  }

  test('stands with no tab and nothing else running', async () => {
    const it = await stopped();
    it.tab.close();
    const popup = it.openPopup();
    await pass(9 * minute);
    expect(popup.session(it.session.id)?.continueOffer).toBeDefined();
    await pass(2 * minute);
    expect(popup.servers).toEqual([]);
  });

  test('stands after Repair', async () => {
    const it = await scene('hangs', {});
    it.network.fault = answer(502);
    await until(() => it.tab.state === 'offline');
    it.actor.end('restart');
    it.network.fault = undefined;
    await until(() => it.tab.view.continueOffer);
    const request = requestFor('repair', it.tab.view, it.tab.view.actors[0]);
    await it.tab.send('startAction', { server: it.tab.server.key, request });
    await pass(minute);
    expect([it.tab.state, it.tab.view.continueOffer?.fault.kind]).toEqual(['idle', 'restart']);
    await pressContinue(it.tab);
    await until(() => it.tab.state === 'working');
  });

  test('goes with a newer turn that nobody saw running, and then sends nothing', async () => {
    const it = await stopped();
    const { view } = it.tab;
    const newer = it.actor.begin('works');
    it.actor.end('well');
    await pressContinue(it.tab, view);
    await pass(minute);
    expect([it.tab.view.continueOffer, newer.continues]).toEqual([undefined, []]);
  });
});

describe.each([0, 500, 1000, 8000])('a continued run that shows after %i ms', (startDelayMs) => {
  test('is watched with no tab open, and only its true end is announced', async () => {
    const it = await scene('hangs', carryOn);
    it.app.startDelayMs = startDelayMs;
    await tellWhenDone(it.tab);
    it.tab.close();
    await until(() => it.actor.runs.length === 2, 2 * minute);
    await pass(5 * minute);
    const before = it.headlines();
    it.actor.end('well');
    await pass(minute);
    expect(before).toEqual([english('notify_stuck_in', ['bash']), english('notify_carried_on')]);
    expect(it.headlines().slice(2)).toEqual([english('notify_ended_well')]);
  });
});

describe('Keep stopped', () => {
  test('sends nothing while the status cannot be read, and so hits no newer run', async () => {
    const it = await keptStopped();
    const nag = it.actor.begin('works', 'itself');
    // Polls get through. The reads of that one session don't.
    it.network.fault = when(({ path }) => path.startsWith('/sessions/'), answer(502));
    await pass(minute);
    expect(nag.stops).toEqual([]);
    it.network.fault = undefined;
    await until(() => nag.how === 'abort');
  });

  test('says so when its stop is ignored', async () => {
    const it = await keptStopped();
    it.actor.begin('deaf', 'itself');
    await pass(minute);
    const told = english('notify_not_kept_stopped', [english('outcome_still_running')]);
    expect(it.headlines().at(-1)).toBe(told);
  });

  test('stops a run that began while the worker was dead', async () => {
    const it = await keptStopped();
    it.tab.close();
    await pass(minute);
    it.browser.endWorker();
    const nag = it.actor.begin('works', 'itself');
    await pass(minute);
    expect(nag.how).toBe('abort');
  });

  test('leaves a run that began while the browser was closed, and says so', async () => {
    const it = await keptStopped();
    await it.browser.quit();
    const run = it.actor.begin('works');
    await pass(hour);
    it.browser.launch();
    await pass(minute);
    expect([run.stops, it.headlines().at(-1)]).toEqual([[], english('notify_restarted')]);
  });
});

describe('Carry on', () => {
  test("counts a fault afresh after each of another device's prompts", async () => {
    const it = await scene('dies');
    for (let prompts = 0; prompts < 4; prompts++) {
      await until(() => it.actor.last.by.json && it.actor.isBusy, 2 * minute);
      await pass(10 * second);
      it.actor.end('well');
      await pass(hour);
      it.actor.begin('dies');
    }
    expect(it.headlines()).not.toContain(english('notify_gave_up'));
  });

  test.each([
    ['the stop is still out', ({ run }) => run.how],
    ['its receipt is in', ({ tab }) => tab.view.receipt],
  ])('continues a run that it stopped just before the browser was quit: %s', async (_, hasCome) => {
    const it = await scene('hangs');
    await until(() => it.tab.view.autoStopAt);
    // The last look before the Continue never comes back.
    const isStopped = () => it.tab.view.receipt !== undefined;
    it.network.fault = when(({ path }) => path.startsWith('/sessions/') && isStopped(), swallow);
    await until(() => hasCome(it));
    await it.browser.quit();
    it.network.fault = undefined;
    await pass(hour);
    it.browser.launch();
    await pass(minute);
    expect(it.run.continues.map(({ json }) => json.text)).toEqual([english('prompt_hang_unnamed')]);
    const receipts = (await it.history()).flatMap(({ receipt }) => receipt ?? []);
    expect(receipts.map(({ request, outcome }) => [request.action, outcome])).toEqual([
      ['continue', 'settled'],
      ['stop', 'settled'],
    ]);
  });

  test("names no call of the next run's as what held up a Continue", async () => {
    const it = await scene('dies');
    await pass(2 * minute);
    const [entry] = await it.history();
    expect([entry.receipt.outcome, entry.call]).toEqual(['settled', undefined]);
  });
});

test.each([
  ['dies a moment after it is at rest', 'empty', 'notify_ended_early'],
  ['is auto-stopped', undefined, 'notify_auto_stopped'],
])('a run that the user waits for and that %s has one notice of its end', async (_, how, key) => {
  const it = await scene('hangs', { ...carryOn, carryOn: false });
  await tellWhenDone(it.tab);
  if (how) {
    it.actor.end('well');
    await until(() => it.tab.state === 'idle');
    it.run.how = how;
  }
  await pass(2 * minute);
  expect(it.headlines().filter((it) => !it.startsWith('Stuck'))).toEqual([english(key)]);
});

describe('two browsers with Carry on', () => {
  async function twoBrowsers(kind, options) {
    const it = await scene(kind, carryOn, options);
    it.network.latencyMs = 100;
    const second = await it.openSecond();
    const outcomes = async () => {
      const histories = await Promise.all(it.browsers.map((own) => own.stored('history')));
      const receipts = histories.flatMap((entries = []) =>
        entries.flatMap((entry) => entry.receipt ?? []),
      );
      return receipts
        .filter(({ request }) => request.action === 'continue')
        .map(({ outcome }) => outcome);
    };
    return { ...it, second, outcomes };
  }

  test('send one Continue where the server takes a claim, though its run is slow to show', async () => {
    const it = await twoBrowsers('dies', { sharesDecisions: true });
    await pass(2 * minute);
    expect([
      it.run.continues.length,
      (await it.outcomes()).filter((it) => it === 'settled'),
    ]).toEqual([1, ['settled']]);
  });

  test('send one Continue elsewhere, since each waits a while of its own', async () => {
    const draws = [0.1, 0.7];
    const random = vi.spyOn(Math, 'random').mockImplementation(() => draws.shift() ?? 0.5);
    const it = await twoBrowsers('dies', {});
    random.mockRestore();
    await pass(2 * minute);
    expect([it.run.continues.length, await it.outcomes()]).toEqual([1, ['settled']]);
  });

  test('give up together, and call no Continue of the other a restart', async () => {
    const it = await twoBrowsers('hangs', { sharesDecisions: true });
    it.actor.continuesAs = 'dies';
    await pass(2 * hour);
    expect(it.actor.runs.length).toBeLessThanOrEqual(4);
    expect(it.browsers.flatMap(it.headlines)).not.toContain(english('notify_restarted'));
  });

  test('do not both record a success when the server refuses the second', async () => {
    const it = await twoBrowsers('dies', {});
    await until(() => it.tab.view.continueOffer && it.second.tab.view.continueOffer);
    await Promise.all([pressContinue(it.tab), pressContinue(it.second.tab), pass(minute)]);
    expect((await it.outcomes()).toSorted()).toEqual(['settled', 'superseded']);
  });

  test.each([
    ['Cancel', 'dies', (it) => it.tab.command('cancelAutoStop')],
    ["the app's Stop", 'deaf', (it) => it.tab.pressStop(it.actor)],
  ])('%s in one holds for both, where the server keeps it', async (_, kind, decide) => {
    const it = await twoBrowsers(kind, { sharesDecisions: true });
    await until(() => it.tab.view.autoStopAt);
    await decide(it);
    await pass(second);
    await it.browser.quit();
    await pass(10 * minute);
    expect([it.run.endedAt !== undefined, it.run.continues]).toEqual([true, []]);
  });

  test("the app's Stop in one holds for a run that the other sees only once it is over", async () => {
    const it = await twoBrowsers('works', { sharesDecisions: true });
    it.tab.pressStop(it.actor);
    await pass(20 * second);
    const { polledAt } = it.second.tab.server;
    await until(() => it.second.tab.server.polledAt !== polledAt);
    const run = it.actor.begin('dies');
    // It dies a second after its start, while the Stop is on its way.
    await pass(run.startedAt + 990 - Date.now());
    it.tab.pressStop(it.actor);
    await pass(10 * minute);
    expect([run.how, run.wish, run.continues]).toEqual(['empty', 'stop', []]);
  });

  test('Keep stopped in one shows in both, and either can end it', async () => {
    const it = await keptStopped({ sharesDecisions: true });
    const second = await it.openSecond();
    expect(second.tab.view.keptStopped).toBeDefined();
    await second.tab.command('keepStopped');
    await until(() => !it.tab.view.keptStopped);
  });
});

test("the app's Stop is noticed though its page had not been recognised, and no worker ran", async () => {
  const { browser, network } = useWorld();
  const app = new PlainApp(network);
  const session = app.createSession();
  session.actors[0].begin('deaf');
  await pass(10 * second);
  const tab = app.open(browser, session, { isLoading: true });
  tab.pressStop(session.actors[0]);
  await pass(2 * second);
  tab.inject();
  await until(() => tab.view?.actors[0].diagnosis.reason === 'stop-ignored', 3 * second);
});
