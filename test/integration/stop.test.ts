import { describe, expect, test } from 'vitest';
import { minute, second } from '@/lib/model/time';
import { requestFor } from '@/lib/model/views';
import { bash, hangs, hangsInHook, neverReturns, prints, repeat } from './harness/agent.ts';
import { answer, loseResponse, refuse, swallow, when } from './harness/network.ts';
import { pass, until, useWorld } from './harness/world.ts';

const isRead = ({ method }) => method === 'GET';
const isCommand =
  (type) =>
  ({ json }) =>
    json?.type === type;
const acts = (app) => app.commands().filter((command) => command !== 'get_commands');
const remarksOf = ({ remarks }) => remarks.map(({ key }) => key);

async function stop(tab) {
  await tab.forceStop();
  await until(() => tab.state === 'stopping');
  await until(() => tab.view.receipt, 3 * minute);
  return tab.view.receipt;
}

test('Force stop ends a run, and its receipt goes into the history', async () => {
  const { watch, app, history } = useWorld();
  const { session, tab } = await watch('Deploy', hangs);
  await tab.forceStop();
  await until(() => tab.view.receipt);

  expect(tab.view).toMatchObject({ state: 'idle', receipt: { outcome: 'settled' } });
  expect([session.isRunning, app.commands()]).toEqual([false, ['abort']]);
  await until(async () => (await history())[0]?.appVersion);
  expect(await history()).toMatchObject([
    { title: 'Deploy', appVersion: '0.9.3', receipt: { outcome: 'settled' } },
  ]);
});

test('the shortcut stops what its tab shows, and nothing else', async () => {
  const { watch, browser } = useWorld();
  const { session: other } = await watch('Other', hangs);
  const { session, tab } = await watch('Shown', hangs);
  browser.emit('commands.onCommand', 'force-stop', { id: tab.id });
  await pass(minute);
  expect([session.isRunning, other.isRunning]).toEqual([false, true]);
});

test('two tabs that press Force stop send one stop', async () => {
  const { watch, open, app } = useWorld();
  const { session, tab } = await watch('Two tabs', hangs);
  const twin = open(session);
  await until(() => twin.view);
  await Promise.all([tab.forceStop(), twin.forceStop()]);
  await pass(minute);
  expect([twin.view.receipt.outcome, app.commands()]).toEqual(['settled', ['abort']]);
});

describe('a newer run is left alone', () => {
  test('by a stop from a view that is out of date', async () => {
    const { watch, app } = useWorld();
    const { session, tab } = await watch('Older', hangs);
    session.run.end('itself');
    session.prompt('Newer', prints);
    expect((await stop(tab)).outcome).toBe('superseded');
    expect([session.isRunning, app.commands()]).toEqual([true, []]);
  });

  test('by the later steps of a stop', async () => {
    const { watch, app } = useWorld();
    app.hasCompanion = true;
    const { session, tab } = await watch('Older', hangsInHook);
    await tab.forceStop();
    await until(() => session.run.stops.length > 0);
    session.run.end('itself');
    session.prompt('Newer', prints);
    await pass(minute);
    expect([session.isRunning, acts(app)]).toEqual([true, ['abort']]);
  });

  test('when the run that was meant had no id to tell them apart', async () => {
    const { app, open, network } = useWorld();
    app.hasCompanion = true;
    // Its prompt is too far back to be found.
    const session = app.run('Long', repeat(20, bash('ls', { ms: 10 })), hangsInHook);
    network.fault = when(({ url }) => url.searchParams.has('before'), answer(500));
    await pass(second);
    const tab = open(session);
    await until(() => tab.view);
    expect(tab.view.actors[0].runId).toBeUndefined();

    await tab.forceStop();
    await until(() => session.run.stops.length > 0);
    session.run.finish();
    session.prompt('Newer', prints);
    await pass(minute);
    expect([session.isRunning, acts(app), tab.states.includes('stuck')]).toEqual([
      true,
      ['abort'],
      false,
    ]);
  });

  test('by a consent that comes late', async () => {
    const { watch, app } = useWorld();
    const { session, tab } = await watch('Older', neverReturns);
    const { consent } = await stop(tab);
    session.run.end('itself');
    session.prompt('Newer', prints);
    await tab.command('consent', { stepId: consent.stepId });
    await pass(minute);
    expect([session.isRunning, app.hasCompanion]).toEqual([true, false]);
  });
});

describe('on a bad link', () => {
  test('one 502 at the click does not stop the stop', async () => {
    const { watch, network } = useWorld();
    const { session, tab } = await watch('Hung', hangs);
    network.fault = when(isRead, answer(502), 1);
    expect([(await stop(tab)).outcome, session.isRunning]).toEqual(['settled', false]);
  });

  test('with no status it goes out all the same, says so, and learns the result later', async () => {
    const { watch, network } = useWorld();
    const { session, tab } = await watch('Hung', hangs);
    network.fault = when(isRead, answer(502));
    await until(() => tab.state === 'offline');
    const receipt = await stop(tab);
    expect([receipt.outcome, session.isRunning]).toEqual(['unconfirmed', false]);
    expect(remarksOf(receipt)).toContain('remark_sent_unread');
    network.fault = undefined;
    await until(() => tab.view.receipt.outcome === 'settled');
  });

  test('one that cannot be checked is not called a success', async () => {
    const { watch, network, app, history } = useWorld();
    const { session, tab } = await watch('Unchecked', hangs);
    network.fault = when(
      () => app.commands().length > 0,
      answer(200, { success: true, data: null }),
    );
    expect((await stop(tab)).outcome).toBe('unconfirmed');
    network.fault = undefined;
    await pass(minute);
    expect([session.isRunning, tab.state]).toEqual([true, 'working']);
    expect(await history()).toMatchObject([{ receipt: { outcome: 'unconfirmed' } }]);
  });

  test('one whose response is lost is still seen to have worked', async () => {
    const { watch, network } = useWorld();
    const { tab } = await watch('Hung', hangs);
    network.fault = when(isCommand('abort'), loseResponse);
    expect((await stop(tab)).outcome).toBe('settled');
  });

  test('it ends in bounded time though nothing is ever answered', async () => {
    const { watch, network } = useWorld();
    const { tab } = await watch('Hung', hangs);
    network.fault = swallow;
    const { outcome, startedAt, endedAt } = await stop(tab);
    expect([outcome, endedAt - startedAt < minute]).toEqual(['unconfirmed', true]);
  });

  test('a server that restarts during it shows the call that it left open', async () => {
    const { watch, network, app } = useWorld();
    const { tab } = await watch('Restarts', hangsInHook);
    network.fault = when(isCommand('abort'), (_request, reply) => reply.destroy(app.kill()));
    await tab.forceStop();
    await until(() => tab.state === 'offline');
    app.start();
    await until(() => tab.state === 'interrupted');
  });

  test.each([
    ['a command', hangs],
    ['a tool that ignores it', neverReturns],
    ['a hook', hangsInHook],
  ])('at 5 s of latency it ends %s, and hands the queue back', async (_, hang) => {
    const { watch, network, app } = useWorld();
    app.hasCompanion = true;
    const { session, tab } = await watch('Hung', hang);
    session.prompt('First');
    session.prompt('Second');
    network.latencyMs = 5 * second;
    expect((await stop(tab)).outcome).toBe('settled');
    await pass(minute);
    expect([tab.composer, session.runs.length]).toEqual([['First', 'Second'], 1]);
  });
});

describe('queued prompts', () => {
  async function useQueue(hang = hangs) {
    const world = useWorld();
    const { session, tab } = await world.watch('Hung', hang);
    for (const prompt of ['Again', 'Again', 'Then this']) session.prompt(prompt);
    return { ...world, session, tab, queued: [...session.queue] };
  }

  test('are kept before they are cleared, so a lost response loses none', async () => {
    const { tab, network, queued } = await useQueue();
    network.fault = when(isCommand('clear_queue'), loseResponse);
    await stop(tab);
    await pass(minute);
    expect(tab.composer).toEqual(queued);
  });

  test('are not handed back while they stay on the server, however often it is tried', async () => {
    const { session, tab, network, queued } = await useQueue(neverReturns);
    network.fault = when(isCommand('clear_queue'), answer(500, { error: 'No' }));
    for (let count = 0; count < 2; count++) await stop(tab);
    await pass(minute);
    expect([tab.composer, session.queue]).toEqual([[], queued]);
  });

  test('are handed back once, if a stop is cancelled between a refused clear and its second try', async () => {
    const { session, tab, network, app, queued } = await useQueue(neverReturns);
    network.fault = when(isCommand('clear_queue'), answer(500, { error: 'No' }));
    await tab.forceStop();
    await until(() => acts(app).includes('abort'));
    await tab.command('cancelAction');
    await until(() => tab.composer.length > 0);
    expect(remarksOf(tab.view.receipt)).toContain('pi_prompts_maybe_left');
    network.fault = undefined;
    await stop(tab);
    await pass(minute);
    expect([tab.composer, session.queue]).toEqual([queued, []]);
  });

  test('wait for a composer, through a restart of the browser, and go to one tab', async () => {
    const { session, tab, browser, open, queued } = await useQueue();
    tab.hasComposer = false;
    await stop(tab);
    await browser.restart();
    const tabs = [open(session), open(session)];
    await pass(minute);
    expect(tabs.flatMap(({ composer }) => composer)).toEqual(queued);
    expect(await browser.stored('handedBack')).toEqual({});
  });
});

describe('a stop under way sends no further step', () => {
  test.each([
    ['Cancel', ({ tab }) => tab.command('cancelAction')],
    ['Pause', ({ setSite }) => setSite({ paused: true })],
    ['switching the backend off', ({ setSite }) => setSite({ without: ['pi-web'] })],
  ])('after %s, and what it had sent is recorded', async (_, interrupt) => {
    const world = useWorld();
    world.app.hasCompanion = true;
    const { session, tab } = await world.watch('Hung', hangsInHook);
    await tab.forceStop();
    await until(() => acts(world.app).length > 0);
    await interrupt({ ...world, tab });
    await pass(minute);
    expect([acts(world.app), session.isRunning]).toEqual([['abort'], true]);
    expect(await world.history()).toMatchObject([
      { receipt: { outcome: 'cancelled', steps: [{ id: 'abort' }] } },
    ]);
  });

  test('after Revoke', async () => {
    const { addApp, open, browser, setSettings } = useWorld();
    const remote = addApp('http://pi.example:8080');
    remote.hasCompanion = true;
    browser.grants.add('http://pi.example/*');
    await setSettings({ sites: { [remote.origin]: { enabled: true } } });
    const session = remote.run('Hung', hangsInHook);
    const tab = open(session);
    await until(() => tab.state === 'working');
    await tab.forceStop();
    await until(() => acts(remote).length > 0);
    await setSettings({ sites: {} });
    await pass(minute);
    expect([acts(remote), session.isRunning]).toEqual([['abort'], true]);
  });

  test('once paused, nor after Resume', async () => {
    const { watch, app, setSite, browser } = useWorld();
    app.hasCompanion = true;
    const { tab } = await watch('Hung', hangsInHook);
    await tab.forceStop();
    await until(() => acts(app).length > 0);
    await setSite({ paused: true });
    browser.endWorker();
    await setSite({});
    await pass(minute);
    expect([acts(app), tab.state]).toEqual([['abort'], 'working']);
  });

  test('and a cancel frees the session at once, though the server is silent', async () => {
    const { watch, network } = useWorld();
    const { session, tab } = await watch('Hung', hangs);
    network.fault = swallow;
    await tab.forceStop();
    await pass(second);
    await tab.command('cancelAction');
    await until(() => tab.view.receipt?.outcome === 'cancelled', 200);
    expect(remarksOf(tab.view.receipt)).toContain('remark_nothing_sent');
    network.fault = undefined;
    expect([(await stop(tab)).outcome, session.isRunning]).toEqual(['settled', false]);
  });
});

test('a consent counts only for the step that asked for it', async () => {
  const { watch, app } = useWorld();
  const { session, tab } = await watch('Hung', neverReturns);
  await tab.command('consent', { stepId: 'install' });
  const { consent } = await stop(tab);
  await tab.command('consent', { stepId: `not ${consent.stepId}` });
  await pass(minute);
  expect([app.hasCompanion, session.isRunning]).toEqual([false, true]);
  await tab.command('consent', { stepId: consent.stepId });
  await until(() => !session.isRunning);
});

describe.each([
  ['by its own route', undefined],
  ['through a tab', when(({ from }) => from === 'worker', refuse)],
])('a worker that reaches the server %s', (_, fault) => {
  test.each([0, 10, 20, 40, 80, 160, 320, 640, 680, 720])(
    'can be ended %i ms into a stop, which goes on, and settles once',
    async (ms) => {
      const { watch, app, browser, network } = useWorld();
      app.hasCompanion = true;
      network.fault = fault;
      network.latencyMs = 20;
      const { session, tab } = await watch('Cut short', hangsInHook);
      session.prompt('Queued');
      await tab.forceStop();
      await pass(ms);
      browser.endWorker();
      await pass(minute);

      expect([tab.view.receipt.outcome, session.isRunning]).toEqual(['settled', false]);
      const settles = acts(app).filter((command) => command.includes('settle'));
      expect([settles, tab.composer]).toEqual([[`/unstick settle ${session.id}`], ['Queued']]);
    },
  );

  test('goes on with the stop that was cut short, and does not repeat a newer one', async () => {
    const { watch, app, browser, network } = useWorld();
    app.hasCompanion = true;
    network.fault = fault;
    const first = await watch('Cut short', hangsInHook);
    const second = await watch('Stopped later', hangsInHook);
    await first.tab.forceStop();
    await until(() => acts(app).length > 0);
    browser.endWorker();
    await pass(300);
    await second.tab.forceStop();
    await pass(minute);
    expect([first, second].map(({ tab }) => tab.view.receipt.outcome)).toEqual([
      'settled',
      'settled',
    ]);
    expect(second.session.runs[0].stops.map(({ json }) => json.type)).toEqual(['abort', 'prompt']);
  });
});

test("another server's tab can't stop a run", async () => {
  const { browser, addApp, open, watch } = useWorld();
  const { session, tab } = await watch('Mine', hangs);
  const stranger = open(addApp('http://127.0.0.1:30142').run('Theirs', hangs));
  await until(() => stranger.view);
  const stop = {
    server: tab.server.key,
    request: requestFor('stop', tab.view, tab.view.actors[0]),
  };
  await expect(browser.sendMessage('startAction', stop, stranger.sender)).rejects.toThrow(
    'not watched',
  );
  await pass(minute);
  expect(session.isRunning).toBe(true);
});
