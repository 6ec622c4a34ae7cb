import { describe, expect, test } from 'vitest';
import { hour, minute, second } from '@/lib/model/time';
import { continueRequest } from '@/lib/model/views';
import { ask, bash, call, dies, hangs, repeat, say, think } from './harness/agent.ts';
import { english } from './harness/browser.ts';
import { answer } from './harness/network.ts';
import { pass, until, useWorld } from './harness/world.ts';

const same = (command) => [think(2 * second), bash(command, { ms: 100, result: 'same' })];
const gitStatus = repeat(2000, ...same('git status'));
const empty = [bash('ls', { ms: 8 * second }), dies('stop')];
const refusal = (errorMessage) => [think(8 * second), dies('error', { errorMessage })];
const headlinesOf = ({ notifications }) => notifications.map(({ headline }) => headline);
const reasonOf = (tab) => tab.view.actors[0].diagnosis.reason;
const prompts = ({ runs }) => runs.map(({ prompt }) => prompt);

const pressContinue = (tab, input = 'Go on', view = tab.view) =>
  tab.send('startAction', {
    server: tab.server.key,
    request: continueRequest(view, view.continueOffer, input),
  });

describe('a loop', () => {
  test.each([
    ['of calls', gitStatus],
    ['of text', [say(hour, 'The secret plan is to look at the configuration again. ')]],
  ])('%s is slow, is stuck after the threshold, and is told of once', async (_, script) => {
    const { watch, browser, history } = useWorld();
    const { tab } = await watch('Circles', script);
    expect(await until(() => tab.state === 'slow')).toBeLessThan(20 * second);
    expect(await until(() => tab.state === 'stuck', hour)).toBeCloseTo(5 * minute, -4);
    await pass(10 * minute);
    expect([tab.states.slice(-2), reasonOf(tab)]).toEqual([['slow', 'stuck'], 'repeating']);
    expect(headlinesOf(browser)).toEqual([english('notify_loop')]);
    expect(JSON.stringify([browser.notifications, await history()])).not.toMatch(/secret|git st/);
  });

  test('is seen in a session that has no stream', async () => {
    const { app, open, openPopup } = useWorld();
    for (let count = 0; count < 4; count++) open(app.run(`Shown ${count}`, say(hour)));
    const { id } = app.run('Circles', repeat(2000, ...same('ls'), ...same('pwd')));
    const popup = openPopup();
    await until(() => popup.session(id)?.state === 'stuck', 7 * minute);
  });

  test('that sleeps is at most slow, and Keep waiting holds for it alone', async () => {
    const { watch, browser } = useWorld();
    const { tab } = await watch('Polls', repeat(1500, ...same('sleep 2; ci')), gitStatus);
    await pass(10 * minute);
    expect(tab.states.at(-1)).toBe('slow');
    await tab.command('keepWaiting');
    await pass(10 * minute);
    browser.endWorker();
    await pass(20 * minute);
    expect([tab.states.slice(-2), browser.notifications]).toEqual([['slow', 'working'], []]);
    await until(() => tab.state === 'stuck', hour);
  });

  test('of paging down is at most slow, and is not auto-stopped', async () => {
    const { watch, setSite } = useWorld();
    await setSite({ autoStopS: 10 });
    const pageDown = call('press_key', { key: 'PageDown' }, { ms: 100, result: 'Pressed' });
    const { tab } = await watch('Reads', repeat(2000, think(2 * second), pageDown));
    await pass(10 * minute);
    expect([tab.states, reasonOf(tab)]).toEqual([['working', 'slow'], 'repeating']);
  });

  test('a call that prints one line is slow at the slow threshold, and never stuck', async () => {
    const { watch } = useWorld();
    const { tab } = await watch('Serves', bash('serve', { printsEveryMs: 200, line: 'GET / 200' }));
    expect(await until(() => tab.state === 'slow', hour)).toBeCloseTo(2 * minute, -4);
    await pass(30 * minute);
    expect([tab.states, reasonOf(tab)]).toEqual([['working', 'slow'], 'repeating']);
  });
});

describe('an early end', () => {
  test('counts on the toolbar, is told of once, and stays dismissed', async () => {
    const world = useWorld();
    const { browser } = world;
    const { session, tab } = await world.watch('Dies', empty);
    await until(() => tab.state === 'failed');
    await pass(minute);
    expect([reasonOf(tab), (await browser.toolbar()).badge]).toEqual(['ended-early', '1']);
    await browser.restart();
    const popup = world.openPopup();
    await until(() => popup.session(session.id)?.state === 'failed');
    await popup.command('dismiss', session.id);
    await browser.restart();
    const again = world.open(session);
    await pass(minute);
    expect([again.states, headlinesOf(browser)]).toEqual([
      ['idle'],
      [english('notify_ended_early')],
    ]);
  });

  test("is never the user's own stop", async () => {
    const { watch } = useWorld();
    const { session, tab } = await watch('Retries', think(hour));
    session.run.abort = () => dies('error', { errorMessage: '429 Slow down' })(session.run);
    tab.pressStop();
    await pass(minute);
    expect(tab.states).toEqual(['working', 'idle']);
  });

  test('of a run that came and went between two polls is found', async () => {
    const { watch } = useWorld();
    const { session, tab } = await watch('Hello', say(second));
    await pass(minute);
    session.prompt('Again', dies('error', { errorMessage: '401 No key' }));
    await until(() => tab.state === 'failed', 10 * second);
  });
});

describe('Continue', () => {
  test.each([0, 1, 5, 20, 60, 200])('is sent once, if the worker dies after %i ms', async (ms) => {
    const { watch, browser, network } = useWorld();
    const { session, tab } = await watch('Dies', empty);
    await until(() => tab.view.continueOffer);
    network.fault = (_request, _reply, forward) => setTimeout(forward, 20);
    const { view } = tab;
    void pressContinue(tab);
    await pass(ms);
    browser.endWorker();
    await pass(minute);
    void pressContinue(tab, 'Go on', view);
    await pass(minute);
    expect(prompts(session)).toEqual(['Dies', 'Go on']);
  });

  test('is not sent once the session has moved on', async () => {
    const { watch } = useWorld();
    const { session, tab } = await watch('Dies', empty);
    await until(() => tab.view.continueOffer);
    session.prompt('From elsewhere', hangs);
    void pressContinue(tab);
    await pass(10 * second);
    expect([prompts(session), session.queue]).toEqual([['Dies', 'From elsewhere'], []]);
  });

  test.each([
    [403, true],
    [502, false],
  ])('after HTTP %i it is offered again: %s', async (status, isOffered) => {
    const { watch, network } = useWorld();
    const { tab } = await watch('Dies', empty);
    await until(() => tab.view.continueOffer);
    network.fault = (request, reply, forward) =>
      request.method === 'GET' ? forward() : answer(status)(request, reply);
    void pressContinue(tab);
    await pass(minute);
    expect([tab.view.receipt.outcome, Boolean(tab.view.continueOffer)]).toEqual([
      'still-running',
      isOffered,
    ]);
  });

  test.each([
    ['a hang', 6 * minute, { kind: 'hang', subject: 'bash: sleep 86400' }],
    ['a healthy run', second, undefined],
  ])('after the stop of %s', async (_, ms, fault) => {
    const { watch } = useWorld();
    const { tab } = await watch('Hung', hangs);
    await pass(ms);
    await tab.forceStop();
    await until(() => tab.state === 'idle');
    expect(tab.view.continueOffer?.fault).toEqual(fault && expect.objectContaining(fault));
  });
});

describe('carrying on', () => {
  async function overnight(script, next = [say(2 * second)], site = { carryOn: true }) {
    const world = useWorld();
    await world.setSite({ stuckS: 30, autoStopS: 20, ...site });
    const { session, tab } = await world.watch('Night', script);
    world.app.scripts.get = () => next;
    tab.close();
    await pass(3 * hour);
    const entries = (await world.history()).reverse();
    const done = entries.flatMap(({ receipt, gaveUpOn }) =>
      gaveUpOn ? 'gave up' : (receipt?.request.action ?? []),
    );
    return { ...world, session, done };
  }

  test.each([
    ['a hang', [hangs], ['stop', 'continue'], /hung and was stopped: bash: sleep 86400/],
    ['a loop', gitStatus, ['stop', 'continue'], /kept repeating .*git status/],
    ['an empty answer', empty, ['continue'], /was empty/],
    ['an overload', refusal('529 Overloaded'), ['continue'], /Continue from/],
  ])('gets past %s with no tab open', async (_, script, actions, told) => {
    const { session, done } = await overnight(script);
    expect([done, prompts(session)]).toEqual([actions, ['Night', expect.stringMatching(told)]]);
  });

  test.each([
    ['a hang', [hangs], ['stop', 'continue', 'stop', 'continue', 'stop', 'gave up']],
    ['an early end', empty, ['continue', 'continue', 'gave up']],
  ])('gives up when %s has come back twice', async (_, script, actions) => {
    const { session, done, browser } = await overnight(script, script);
    expect([done.toSorted(), session.runs.length]).toEqual([actions.toSorted(), 3]);
    expect(headlinesOf(browser).at(-1)).toBe(english('notify_gave_up'));
  });

  test('is capped, though each fault is another, and leaves nothing running', async () => {
    let count = 0;
    const { session } = await overnight([hangs], [(run) => bash(`sleep ${++count}`)(run)]);
    expect([session.runs.length, session.isRunning]).toEqual([1 + 3, false]);
  });

  test('is no end to one who asked to be told of that', async () => {
    const { setSite, watch, app, browser } = useWorld();
    await setSite({ autoStopS: 20, carryOn: true });
    const { session, tab } = await watch('Followed', empty);
    app.scripts.get = () => [say(minute)];
    await tab.command('tellWhenDone', { actorId: session.id });
    tab.close();
    await pass(5 * minute);
    expect(headlinesOf(browser).at(-1)).toBe(english('notify_ended_well'));
  });

  test.each([
    ['a question', [ask('Deploy?')], undefined],
    ['a refusal that lasts', refusal('402 No credit left'), undefined],
    ['an early end, unless it is switched on', empty, {}],
  ])('leaves %s alone', async (_, script, site) => {
    const { app } = await overnight(script, undefined, site);
    expect(app.commands()).toEqual([]);
  });

  test('does not undo a Stop that the user pressed', async () => {
    const { setSite, watch, openPopup, history } = useWorld();
    await setSite({ autoStopS: 20, carryOn: true });
    const { session, tab } = await watch('Deaf', hangs);
    const [popup, announced] = [openPopup(), new Set()];
    popup.onUpdate = () => announced.add(popup.session(session.id)?.autoAction);
    const { abort } = session.run;
    session.run.abort = () => Object.assign(session.run, { abort });
    tab.pressStop();
    await pass(10 * minute);
    expect([session.isRunning, prompts(session)]).toEqual([false, ['Deaf']]);
    expect(announced).toEqual(new Set([undefined, 'stop']));
    expect((await history()).flatMap(({ receipt }) => receipt?.policy ?? [])).toEqual([
      'auto-stop',
    ]);
  });

  test('can be cancelled during its countdown', async () => {
    const { setSite, watch, app } = useWorld();
    await setSite({ autoStopS: 20, carryOn: true });
    const { tab } = await watch('Dies', empty);
    await until(() => tab.view.autoAction === 'continue');
    await tab.command('cancelAutoStop');
    await pass(hour);
    expect([app.commands(), tab.state]).toEqual([[], 'failed']);
  });
});

test.each([
  ['well', [say(20 * second)], 'notify_ended_well'],
  ['early', empty, 'notify_ended_early'],
])('Tell me when it ends tells once of a run that ends %s', async (_, script, key) => {
  const { watch, browser } = useWorld();
  const { session, tab } = await watch('Followed', script);
  await tab.command('tellWhenDone', { actorId: session.id });
  tab.close();
  await pass(minute);
  expect(headlinesOf(browser)).toEqual([english(key)]);
});
