import { describe, expect, onTestFinished, test } from 'vitest';
import * as openWebUi from '@/lib/backends/open-webui/background';
import * as openCode from '@/lib/backends/opencode/background';
import * as openCode2 from '@/lib/backends/opencode-2/background';
import * as openHands from '@/lib/backends/openhands/background';
import * as piWeb from '@/lib/backends/pi-web/background';
import { continueRequest } from '@/lib/model/views';
import openWebUiChat from '../rig/open-webui/chat.ts';
import openCodeChat from '../rig/opencode/chat.ts';
import openCode2Chat from '../rig/opencode-2/chat.ts';
import openHandsChat from '../rig/openhands/chat.ts';
import piWebChat from '../rig/pi-web/chat.ts';
import { useApp } from '../rig/suite.ts';
import { until } from '../rig/until.ts';
import { createWatcher, plainFetch } from './watcher.ts';

// A reply of the scripted model has 1,000 tokens, and costs $0.01 where the app has a price for it.
const words = [
  'ant',
  'bee',
  'cat',
  'dog',
  'eel',
  'fox',
  'gnu',
  'hen',
  'ibis',
  'jay',
  'kiwi',
  'lynx',
];
const delegate = (tool, more) => (prompt) => [tool, { prompt, description: 'Child', ...more }];
const general = { subagent_type: 'general-purpose' };
const [cost, tokens] = [{ costUsd: 0.05 }, { tokens: 5000 }];

function useLifetime() {
  const lifetime = new AbortController();
  onTestFinished(() => lifetime.abort());
  return lifetime;
}

describe.each([
  ['pi-web', piWeb, piWebChat, cost, delegate('Agent', { ...general, run_in_background: false })],
  ['opencode', openCode, openCodeChat, cost, delegate('task', { subagent_type: 'lead' })],
  ['opencode-2', openCode2, openCode2Chat, cost, delegate('subagent', { agent: 'lead' })],
  ['openhands', openHands, openHandsChat, tokens, undefined],
])('%s', { timeout: 180_000 }, (name, backend, chat, budget, subagent) => {
  const app = useApp(name);
  const stepsOf = (seconds) =>
    words.map((word) => ({ calls: [chat.shell(`echo ${word}; sleep ${seconds}`)] }));
  const steps = stepsOf(1.5);
  const requestsFor = (prompt) => app.model.prompts.filter((it) => it.includes(prompt)).length;

  function watch(id, sessionInTab) {
    const lifetime = useLifetime();
    const notices = [];
    const publish = async (it) =>
      notices.push(...it.takeNews().flatMap(({ type, kind }) => (type === 'notice' ? kind : [])));
    const options = { pollMs: 1000, rules: { budget }, publish };
    const route = app.route ?? plainFetch;
    const watcher = createWatcher(backend, app.origin, route, lifetime.signal, options);
    watcher.noteTab(1, { sessionId: sessionInTab, otherSessionIds: [] });
    const view = () => watcher.sessions.view(id);

    /** Some apps count a step only once its call is over, when the next has been asked for. */
    async function isStoppedAtFiveSteps(prompt) {
      await until('it is stopped', () => notices.includes('over-budget'), { timeoutMs: 90_000 });
      const [{ diagnosis, taskTotals }] = view().actors;
      expect(await (app.isRunning?.(id) ?? app.status(id))).toBeOneOf([false, 'idle']);
      expect(diagnosis).toMatchObject({ state: 'failed', reason: 'over-budget' });
      expect(taskTotals.tokens).toBeOneOf([5000, 6000, 7000]);
      expect(requestsFor(prompt)).toBeLessThanOrEqual(7);
      expect(notices.splice(0).filter((it) => it !== 'near-budget')).toEqual(['over-budget']);
      return taskTotals;
    }
    return { watcher, view, isStoppedAtFiveSteps };
  }

  test('a busy run is stopped at its budget, and Continue grants as much again', async () => {
    const id = await app.run('Spend', ...steps);
    const { watcher, view, isStoppedAtFiveSteps } = watch(id, id);
    await isStoppedAtFiveSteps('Spend');
    app.model.script('Go on', ...steps);
    const request = continueRequest(view(), view().continueOffer, 'Go on');
    watcher.sessions.dispatch(id, { type: 'request', request });
    await isStoppedAtFiveSteps('Go on');
  });

  test.runIf(subagent)("a subagent's steps count, in a session that no tab shows", async () => {
    // Two such steps fit in the 6 s that Unstick may take to learn of one.
    app.model.script('Count the stock', ...stepsOf(3));
    const id = await app.run('Delegate', { calls: [subagent('Count the stock')] });
    const totals = await watch(id).isStoppedAtFiveSteps('Count the stock');
    expect(totals.subagents).toBe(1);
  });
});

describe('open-webui, which reports no usage during a run', () => {
  const app = useApp('open-webui');

  test('a busy run is stopped after its minutes', async () => {
    const steps = words.map((word) => ({ calls: [openWebUiChat.shell(`echo ${word}; sleep 3`)] }));
    const id = await app.run('Spend', ...steps);
    const { signal } = useLifetime();
    const rules = { budget: { minutes: 0.1 } };
    const watcher = createWatcher(openWebUi, app.origin, app.route, signal, {
      pollMs: 1000,
      rules,
    });
    watcher.noteTab(1, { sessionId: id, otherSessionIds: [] });
    const reason = () => watcher.sessions.view(id)?.actors[0].diagnosis.reason;
    await expect.poll(reason).toBe('over-budget');
    expect(await app.isRunning(id)).toBe(false);
  });
});
