import { describe, expect, test } from 'vitest';
import { requestFor } from '@/lib/model/views';
import { createApi } from '../rig/pentagi/api.ts';
import { stopAssistant, stopFlow } from '../rig/pentagi/page/operations.ts';
import { hung, neverStarted, scanning } from '../rig/pentagi/scenes.ts';
import { NEWEST, VERSIONS } from '../rig/pentagi/versions.ts';
import { createWorld } from '../rig/pentagi/world.ts';
import { respond } from './harness/network.ts';
import { Tab } from './harness/pages.ts';
import { pass, until, useWorld } from './harness/world.ts';

const origin = 'https://localhost:8443';
const minute = 60_000;

/** The real worker, and the stand-in as its server. */
function usePentagi(version = NEWEST) {
  const harness = useWorld();
  const { browser, network } = harness;
  const world = createWorld(VERSIONS[version]);
  const api = createApi(world);
  world.logins.add('token');
  network.servers.set(origin, async ({ url, path, method, json: body }, reply) => {
    const request = { method, body, query: url.searchParams, cookie: 'auth=token' };
    const response = await api({ ...request, path: path.replace('/api/v1', '') });
    respond(reply, response.status, response.body);
  });

  async function open(flow) {
    const tab = new Tab(browser, origin, { backend: 'pentagi', sessionId: String(flow.id) });
    await until(() => tab.view);
    return Object.assign(tab, {
      post: (operation) => void browser.pageRequest(tab.id, `${origin}/api/v1/graphql`, operation),
      act(action, input?) {
        const request = { ...requestFor(action, tab.view, tab.view.actors[0]), input };
        return tab.send('startAction', { server: tab.server.key, request });
      },
      async receipt() {
        await until(() => tab.view?.receipt, 2 * minute);
        const { outcome, remarks } = tab.view.receipt;
        return [outcome, ...remarks.map(({ key, args }) => [key, ...args].join(' '))];
      },
    });
  }
  const headlines = () => browser.notifications.map(({ headline }) => headline);
  return { ...harness, world, open, headlines };
}

test.for([
  ['its tab', '1'],
  ['another tab', '2'],
])('a quick call every 2.5 s is never slow at 10 s, seen from %s', async ([, id]) => {
  const { world, open, setSettings } = usePentagi();
  await setSettings({ sites: { [origin]: { slowS: 10 } } });
  const flow = world.addFlow('Busy').startTask('Task');
  world.addFlow('Other');
  const tab = await open({ id });
  const states = new Set();
  for (let count = 0; count < 40; count++) {
    // Calls that differ only by a number would be a loop.
    const path = `/work/${'x'.repeat(count)}`;
    flow.run.settle(flow.call('file', { path }), { result: 'ok' });
    await pass(2500);
    const { state, actors } = tab.server.sessions.find((session) => session.id === '1');
    states.add(state);
    expect(Date.now() - actors[0].diagnosis.quietSince).toBeLessThan(10_000);
  }
  expect([...states]).toEqual(['working']);
});

describe("the app's own Stop", () => {
  test('is not called ignored while a browser request takes its 65 s', async () => {
    const { world, open } = usePentagi();
    const flow = world.addFlow('Flow').startTask('Task');
    flow.call('browser', { url: 'https://lab.invalid' }, { deaf: true });
    const tab = await open(flow);
    tab.post(stopFlow(flow.id));
    await pass(65_000);
    flow.run.release();
    await pass(minute);
    expect(tab.states).toEqual(['working', 'idle']);
  });

  test.for(['automation', 'assistant-1'])(
    'is called ignored after 10 s in another call: %s',
    async (actorId) => {
      const { world, open } = usePentagi();
      const flow = scanning(world, 'Flow', { deaf: true });
      flow.addAssistant('Helper').begin('Look').call('terminal', {}, { deaf: true });
      const tab = await open(flow);
      tab.post(actorId === 'automation' ? stopFlow(1) : stopAssistant(1, { assistantId: 1 }));
      expect(await until(() => tab.state === 'stuck', 11_000)).toBeGreaterThanOrEqual(10_000);
      const ignored = tab.view.actors.filter(
        ({ diagnosis }) => diagnosis.reason === 'stop-ignored',
      );
      expect(ignored.map(({ id }) => id)).toEqual([actorId]);
    },
  );
});

describe('a Force stop that does not end the run names the cause', () => {
  test("another flow's set-up, and then says that it has ended", async () => {
    const { world, open } = usePentagi('ea665308');
    const tab = await open(hung(world, 'Flow'));
    const finishSetUp = world.setUpFlow('Other');
    await tab.forceStop();
    expect(await tab.receipt()).toEqual(['still-running', 'pentagi_behind_set_up 2']);
    finishSetUp();
    await until(() => tab.view.receipt.outcome === 'settled');
    expect(tab.view.receipt.headline.key).toBe('outcome_ended_later');
  });

  test("the server's lock, when the set-up is another user's", async () => {
    const { world, open } = usePentagi('ea665308');
    const tab = await open(hung(world, 'Flow'));
    world.locked(() => new Promise(() => {}));
    await tab.forceStop();
    expect(await tab.receipt()).toEqual(['still-running', 'pentagi_behind_lock']);
  });

  test('a call that ignores it, also after the worker was ended', async () => {
    const { world, open, browser } = usePentagi('v2.1.0');
    const tab = await open(hung(world, 'Flow', { deaf: true }));
    await tab.forceStop();
    await pass(40_000);
    browser.endWorker();
    expect(await until(() => tab.view?.receipt)).toBeGreaterThan(34_000);
    expect(await tab.receipt()).toEqual(['still-running', 'pentagi_only_restart']);
    expect(world.commands).toEqual(['stop flow 1']);
  });

  test('a stop that was accepted in vain, also after the worker was ended', async () => {
    const { world, open, browser } = usePentagi('v2.0.0');
    const flow = scanning(world, 'Flow');
    flow.run.abandon();
    const tab = await open(flow);
    await tab.forceStop();
    await until(() => tab.view.journal?.steps[0]?.result);
    browser.endWorker();
    expect(await tab.receipt()).toEqual(['still-running', 'pentagi_planning_goes_on']);
  });

  test('a flow that the server has not loaded is not taken for a slow call', async () => {
    const { world, open } = usePentagi('v2.1.0');
    const tab = await open(Object.assign(hung(world, 'Flow'), { loaded: false }));
    await tab.forceStop();
    expect(await tab.receipt()).toEqual(['still-running']);
    expect(tab.view.receipt.steps).toMatchObject([{ failure: { status: 500 } }]);
  });
});

describe('a fresh flow', () => {
  test('stays linked after the worker is ended, and after Discard', async () => {
    const { world, open, browser } = usePentagi();
    const tab = await open(neverStarted(world, 'Flow'));
    await tab.act('fresh', 'Scan');
    expect(await tab.receipt()).toEqual(['settled']);
    browser.endWorker();
    await pass(10_000);
    expect(tab.view.details).toMatchObject({ status: 'created', successorId: 2 });

    await tab.act('discard');
    await until(() => tab.view.receipt?.request.action === 'discard');
    browser.endWorker();
    await pass(10_000);
    expect(tab.view.details).toMatchObject({ status: 'deleted', successorId: 2 });
  });

  test('whose response was lost with the worker is not asked for again', async () => {
    const { world, open, browser } = usePentagi('ea665308');
    const tab = await open(neverStarted(world, 'Flow'));
    world.locked(() => new Promise(() => {}));
    await tab.act('fresh', 'Scan');
    await until(() => world.commands.length > 0);
    browser.endWorker();
    expect(await tab.receipt()).toEqual(['still-running', 'pentagi_fresh_unknown']);
    expect(world.commands).toHaveLength(1);
  });
});

describe.each(Object.keys(VERSIONS))('%s: an assistant', (version) => {
  async function thinking() {
    const pentagi = usePentagi(version);
    await pentagi.setSettings({ sites: { [origin]: { slowS: 45, stuckS: 90 } } });
    const assistant = pentagi.world.addFlow('Flow').addAssistant('Helper').begin('Explain');
    return { assistant, tab: await pentagi.open(assistant.flow) };
  }

  test('that streams is never quiet, and is stuck once its stream stalls', async () => {
    const { assistant, tab } = await thinking();
    for (let words = 0; words < 200; words++) {
      assistant.stream('word ');
      await pass(1000);
      expect(Date.now() - tab.view.actors[1].diagnosis.quietSince).toBeLessThan(10_000);
    }
    expect(tab.states).toEqual(['working']);
    await until(() => tab.state === 'stuck', 130_000);
  });

  test('whose model sends nothing is stuck', async () => {
    const { tab } = await thinking();
    await until(() => tab.state === 'stuck', 95_000);
    expect(tab.states).toEqual(['working', 'slow', 'stuck']);
  });
});

test("the user's threshold for `terminal` holds inside the command's own timeout", async () => {
  const { world, open, setSettings } = usePentagi();
  const tab = await open(scanning(world, 'Flow', { ago: 200 }));
  await pass(10_000);
  expect(tab.state).toBe('slow');
  await setSettings({ tools: { terminal: { stuckS: 180 } } });
  await until(() => tab.state === 'stuck', 7000);
});

describe('a task that fails', () => {
  test('is notified, from a flow that no tab shows', async () => {
    const { world, open, headlines } = usePentagi();
    const flow = scanning(world, 'Flow');
    const tab = await open(world.addFlow('Other'));
    flow.endTask('failed', 'No route');
    await until(() => headlines().length > 0);
    expect(headlines()).toEqual(['The run has failed']);
    expect(tab.session('1')).toMatchObject({ state: 'failed', failedRun: {} });
  });

  test.for(['Stop', 'Force stop'])("is not what the user's %s is taken for", async (button) => {
    const { world, open, history } = usePentagi();
    // Until a new task has its row, the flow's last task is the one that failed long ago.
    const flow = scanning(world, 'Flow').endTask('failed', 'No route').beginPlanning();
    const tab = await open(flow);
    if (button === 'Stop') tab.post(stopFlow(flow.id));
    else await tab.forceStop();
    await until(() => tab.view.actors[0].phase !== 'running');
    await pass(10_000);
    expect(tab.view.failedRun).toBeUndefined();
    expect((await history()).filter(({ receipt }) => !receipt)).toEqual([]);
  });
});

test('a login that expires while flows ask is on the toolbar, and notified once', async () => {
  const { world, open, browser } = usePentagi();
  for (const title of ['A', 'B', 'C']) world.addFlow(title).startTask('Task').ask('May I?');
  await open(world.addFlow('Other'));
  await until(async () => (await browser.toolbar()).badge === '3');
  await pass(5000);
  browser.notifications.length = 0;

  world.logins.clear();
  await pass(5 * minute);
  expect(await browser.toolbar()).toMatchObject({
    badge: expect.stringMatching(/\S/),
    title: expect.stringContaining("can't watch"),
  });
  expect(browser.notifications).toMatchObject([
    { message: expect.stringContaining('login has expired') },
  ]);

  world.logins.add('token');
  await until(async () => (await browser.toolbar()).badge === '3');
  expect(browser.notifications).toHaveLength(1);
});
