import { describe, expect, onTestFinished, test } from 'vitest';
import * as openCode2 from '@/lib/backends/opencode-2/background';
import * as piWeb from '@/lib/backends/pi-web/background';
import { hour } from '@/lib/model/time';
import { continueRequest } from '@/lib/model/views';
import { useApp } from '../rig/suite.ts';
import { until } from '../rig/until.ts';
import { createWatcher, plainFetch } from './watcher.ts';

/** Two watchers with Carry on, each with a tab on the session. Their countdowns outlast the test. */
async function twoBrowsers(backend, app, sessionId) {
  const lifetime = new AbortController();
  onTestFinished(() => lifetime.abort());
  const rules = { autoStopMs: hour, carriesOn: true };
  const receipts = [];
  const browsers = [1, 2].map(() => {
    const route = app.route ?? plainFetch;
    const publish = async (it) =>
      receipts.push(...it.takeNews().flatMap(({ receipt }) => receipt ?? []));
    const options = { pollMs: 200, rules, publish };
    const watcher = createWatcher(backend, app.origin, route, lifetime.signal, options);
    watcher.noteTab(1, { sessionId, otherSessionIds: [] });
    return {
      view: () => watcher.sessions.view(sessionId),
      choose: (event) => watcher.sessions.dispatch(sessionId, event),
    };
  });
  const both = (what, holds) => until(what, () => browsers.every(({ view }) => holds(view())));
  await both('both are to continue it', (view) => view.autoAction === 'continue');
  return { browsers, both, receipts };
}

function testOneContinue(backend, app, begin) {
  test('of two Continues at once, one is sent, and the other browser says so', async () => {
    const id = await begin();
    const { browsers, receipts } = await twoBrowsers(backend, app, id);
    app.model.script('Go on', { text: 'Done', thinkMs: 500 });
    for (const { view, choose } of browsers) {
      choose({ type: 'request', request: continueRequest(view(), view().continueOffer, 'Go on') });
    }
    await until('both have a receipt', () => receipts.length === 2);
    expect(receipts.map(({ outcome }) => outcome).toSorted()).toEqual(['settled', 'superseded']);
    await until('the model is asked', () => app.model.prompts.some((it) => it.includes('Go on')));
    await until('the run has ended', async () => !(await app.isRunning(id)));
    expect(app.model.prompts.filter((prompt) => prompt.includes('Go on'))).toHaveLength(1);
  });
}

describe('pi-web, with the companion', () => {
  const pi = useApp('pi-web', { companion: true });
  const begin = () => pi.run('Work', { text: '' });
  testOneContinue(piWeb, pi, begin);

  test('a Cancel in one browser holds in the other', async () => {
    const { browsers } = await twoBrowsers(piWeb, pi, await begin());
    const [first, second] = browsers;
    first.choose({ type: 'cancel-auto-stop', actorId: first.view().autoActorId });
    await expect.poll(() => second.view().autoAction).toBeUndefined();
    expect(second.view().continueOffer).toBeDefined();
  });

  test("Keep stopped holds in both, until either ends it or the user's next prompt", async () => {
    const id = await begin();
    const { browsers, both } = await twoBrowsers(piWeb, pi, id);
    const [first, second] = browsers;
    first.choose({ type: 'keep-stopped', actorId: id });
    await both('both keep it stopped', (view) => view.keptStopped && !view.autoAction);
    second.choose({ type: 'keep-stopped' });
    await both('neither does', (view) => !view.keptStopped);

    second.choose({ type: 'keep-stopped', actorId: id });
    await both('both do again', (view) => view.keptStopped);
    pi.model.script('From a phone', { text: 'Done', thinkMs: 1000 });
    await pi.command(id, { type: 'prompt', message: 'From a phone' });
    await both('the prompt has ended that', (view) => !view.keptStopped);
    await expect.poll(async () => (await pi.transcript(id)).at(-1).stopReason).toBe('stop');
  });
});

describe('OpenCode 2', () => {
  const app = useApp('opencode-2');
  testOneContinue(openCode2, app, () => app.run('Work', { text: '' }));
});
