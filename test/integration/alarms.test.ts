import { describe, expect, test } from 'vitest';
import { minute, second } from '@/lib/model/time';
import {
  ask,
  bash,
  call,
  hangs,
  neverReturns,
  prints,
  repeat,
  say,
  think,
} from './harness/agent.ts';
import { refuse, when } from './harness/network.ts';
import { pass, until, useWorld } from './harness/world.ts';

describe("the app's own Stop", () => {
  test('is flagged within 1.5 s when it is ignored', async () => {
    const { watch } = useWorld();
    const { tab } = await watch('Ignores it', neverReturns);
    tab.pressStop();
    await until(() => tab.state === 'stuck', 1.5 * second);
    expect(tab.view.actors[0].diagnosis.reason).toBe('stop-ignored');
  });

  test('is flagged at its grace, however long a poll of the whole server takes', async () => {
    const { watch, network, app } = useWorld();
    const { tab } = await watch('Ignores it', neverReturns);
    const other = app.run('Slow to read', hangs);
    const isOfOther = ({ path }) => path.includes(other.id);
    network.fault = when(isOfOther, () => {});
    await until(() => network.requests.some(isOfOther));
    tab.pressStop();
    await until(() => tab.state === 'stuck', 1.5 * second);
  });

  test.each([0, 800, 5000])('is no alarm when it works, at %i ms of latency', async (ms) => {
    const { watch, network, browser } = useWorld();
    network.latencyMs = ms;
    const { tab } = await watch('Obeys', hangs);
    tab.pressStop();
    await pass(minute);
    expect([tab.states, browser.notifications]).toEqual([['working', 'idle'], []]);
  });

  test.each([100, 500, 900])('is not held against a run begun %i ms later', async (ms) => {
    const { watch } = useWorld();
    const { session, tab } = await watch('Obeys', hangs);
    tab.pressStop();
    await pass(ms);
    session.prompt('Next', prints);
    await pass(minute);
    expect([session.runs.length, tab.state, tab.states.includes('stuck')]).toEqual([
      2,
      'working',
      false,
    ]);
  });

  test('is not held against the follow-up that pi then takes up', async () => {
    const { watch } = useWorld();
    const { session, tab } = await watch('Obeys', hangs);
    session.prompt('Follow-up', prints);
    tab.pressStop();
    await pass(minute);
    expect([session.run.prompt, tab.states]).toEqual(['Follow-up', ['working']]);
  });

  test('is not held against a later run when it was pressed in an outage', async () => {
    const { watch, network } = useWorld();
    const { session, tab } = await watch('Brief', say(second));
    await until(() => tab.state === 'idle');
    network.fault = when(({ from }) => from !== 'page', refuse);
    session.prompt('Unseen', hangs);
    tab.pressStop();
    await pass(5 * second);
    session.prompt('Later', prints);
    network.fault = undefined;
    await pass(minute);
    expect([session.run.prompt, tab.states.includes('stuck')]).toEqual(['Later', false]);
  });

  describe('of a run that Unstick has not yet seen', () => {
    async function pressEarly(hang) {
      const { watch, network } = useWorld();
      network.latencyMs = 400;
      const { session, tab } = await watch('Brief', say(second));
      await until(() => tab.state === 'idle');
      await pass(second);
      session.prompt('Unseen', hang);
      session.prompt('Follow-up', prints);
      await pass(100);
      tab.pressStop();
      await pass(20 * second);
      return { session, tab };
    }

    test('is not held against its follow-up', async () => {
      const { session, tab } = await pressEarly(hangs);
      expect([session.run.prompt, tab.states.includes('stuck')]).toEqual(['Follow-up', false]);
    });

    test('is flagged by the next press at the latest, when it is ignored', async () => {
      const { tab } = await pressEarly(neverReturns);
      tab.pressStop();
      await until(() => tab.state === 'stuck', 5 * second);
    });
  });

  test('no other request of the page counts as one', async () => {
    const { watch } = useWorld();
    const { tab } = await watch('Healthy', call('index', {}, { resists: 'tool' }));
    tab.post({ type: 'prompt', message: 'abort' });
    tab.post({ type: 'get_state' });
    await pass(minute);
    expect(tab.states).toEqual(['working']);
  });

  test('Keep waiting takes the alarm back', async () => {
    const { watch, browser } = useWorld();
    const { tab } = await watch('Ignores it', neverReturns);
    tab.pressStop();
    await until(() => tab.state === 'stuck');
    await tab.command('keepWaiting');
    await pass(4 * minute);
    expect(tab.states.filter((state) => state === 'stuck')).toHaveLength(1);
    expect([tab.state, await browser.shownNotifications()]).toEqual(['waiting', []]);
  });
});

describe('with 30 sessions running, and no companion', () => {
  const healthy = [
    [prints],
    [say(30 * minute)],
    repeat(300, think(6 * second), bash('ls', { ms: 20 })),
    repeat(40, bash('sleep 45', { ms: 45 * second })),
  ];

  async function crowd() {
    const world = useWorld();
    await world.setSite({ stuckS: 60, autoStopS: 5 });
    for (let count = 0; count < 29; count++)
      world.app.run(`Healthy ${count}`, ...healthy[count % 4]);
    world.open();
    return { ...world, popup: world.openPopup() };
  }

  test('no healthy one is flagged or stopped', async () => {
    const { popup, app, browser, history } = await crowd();
    await pass(10 * minute);
    expect(popup.sessions).toHaveLength(29);
    expect([browser.notifications, await history(), app.commands()]).toEqual([[], [], []]);
  });

  test.each([
    ['a silent hang', [say(47 * second), hangs]],
    ['a hang after output', [bash('make', { printsEveryMs: second, fallsSilentMs: 47 * second })]],
  ])('%s is flagged within its threshold and 15 s', async (_, script) => {
    const { popup, app } = await crowd();
    const { id, run } = app.run('Hangs', ...script);
    await until(() => popup.session(id)?.state === 'stuck', 5 * minute);
    expect(Date.now() - run.progressAt).toBeGreaterThanOrEqual(59 * second);
    expect(Date.now() - run.progressAt).toBeLessThanOrEqual(75 * second);
  });

  test.each([20, 47, 83])('a dialog opened after %i s is found within 30 s', async (seconds) => {
    const { popup, app } = await crowd();
    const { id, run } = app.run('Asks', say(seconds * second), ask('Deploy?'));
    await until(() => popup.session(id)?.state === 'needs-you', 5 * minute);
    expect(Date.now() - run.progressAt).toBeLessThanOrEqual(30 * second);
  });
});

describe('a run that is first seen in the middle of a call', () => {
  test("is not charged with its model's time before the call", async () => {
    const { app, open } = useWorld();
    const session = app.run('Slow model', think(4 * minute), bash('make', { ms: 4 * minute }));
    await pass(6 * minute);
    const tab = open(session);
    await pass(3 * minute);
    expect([tab.state, tab.states.includes('stuck')]).toEqual(['idle', false]);
  });

  test('is stuck at once if that call has long been silent', async () => {
    const { app, open } = useWorld();
    const session = app.run('Long hung', think(4 * minute), hangs);
    await pass(60 * minute);
    const tab = open(session);
    await until(() => tab.state === 'stuck', 5 * second);
  });
});

describe('a call with a declared timeout', () => {
  const limited = (options?) => call('bash', { command: 'make', timeout: 600 }, options);

  test('is at most slow inside it, and stuck once it is overdue', async () => {
    const { watch } = useWorld();
    const { tab } = await watch('Limited', limited());
    await pass(620 * second);
    expect(tab.states).toEqual(['working', 'slow']);
    await until(() => tab.state === 'stuck', 15 * second);
    expect(tab.view.actors[0].diagnosis.reason).toBe('overdue');
  });

  test("alerts at its tool's own threshold", async () => {
    const { watch, setSettings } = useWorld();
    await setSettings({ tools: { bash: { stuckS: 40 } } });
    const { tab } = await watch('Limited', limited());
    expect(await until(() => tab.state === 'stuck', 45 * second)).toBeGreaterThan(38 * second);
  });

  test("does not alert at its tool's threshold while it prints, nor at another tool's", async () => {
    const { watch, setSettings } = useWorld();
    await setSettings({ tools: { bash: { stuckS: 40 }, read: { stuckS: 5 } } });
    const { tab } = await watch('Prints', limited({ printsEveryMs: 30 * second }));
    await pass(9 * minute);
    expect(tab.states).toEqual(['working']);
  });
});
