import { expect, test } from 'vitest';
import { hour, minute, second } from '@/lib/model/time';
import { hangs, prints } from './harness/agent.ts';
import { english } from './harness/browser.ts';
import { pass, until, useWorld } from './harness/world.ts';

/** A session that was stopped, and ways for an extension and for the user to start it. */
async function stopped(stop = (tab) => tab.forceStop()) {
  const world = useWorld();
  const { session, tab } = await world.watch('Hung', hangs);
  await stop(tab);
  await until(() => tab.state === 'idle');
  world.app.scripts.set('Mine', [prints]);
  return {
    ...world,
    session,
    tab,
    nag: () => session.prompt('The work is not done', prints),
    send: () => tab.post({ type: 'prompt', message: 'Mine' }),
    keepStopped: () => tab.command('keepStopped', { actorId: session.id }),
  };
}

test.each([
  ['Force stop', undefined],
  ["the app's own Stop", (tab) => tab.pressStop()],
])('a run that begins just after %s is told of once, and left alone', async (_, stop) => {
  const { tab, nag, session, browser } = await stopped(stop);
  await pass(2 * second);
  nag();
  await pass(minute);
  expect([tab.view.restart?.actorId, session.isRunning]).toEqual([session.id, true]);
  expect(browser.notifications.map(({ headline }) => headline)).toEqual([
    english('notify_restarted'),
  ]);
});

test.each([
  ["the user's prompt", 2, 'send'],
  ['a run that begins later', 20, 'nag'],
])('%s is no restart', async (_, afterS, how) => {
  const scene = await stopped();
  await pass(afterS * second);
  scene[how]();
  await until(() => scene.tab.state === 'working');
  expect(scene.tab.view.restart).toBeUndefined();
});

test("a follow-up that the app's own Stop goes on to is no restart", async () => {
  const { watch, app } = useWorld();
  const { session, tab } = await watch('Hung', hangs);
  app.scripts.set('Next', [prints]);
  await pass(second);
  tab.post({ type: 'follow_up', message: 'Next' });
  await pass(second);
  tab.pressStop();
  await pass(20 * second);
  expect([session.run.prompt, tab.view.restart]).toEqual(['Next', undefined]);
});

test('a run that follows one which Force stop found already over is no restart', async () => {
  const { watch, browser } = useWorld();
  const { session, tab } = await watch('Hung', hangs);
  const stopping = tab.forceStop();
  session.run.finish();
  session.prompt('From a phone', prints);
  await Promise.all([stopping, pass(20 * second)]);
  expect([session.run.prompt, tab.view.receipt.outcome]).toEqual(['From a phone', 'superseded']);
  expect([tab.view.restart, browser.notifications]).toEqual([undefined, []]);
});

test('Keep stopped stops each new run, across a death of the worker, until the next prompt', async () => {
  const { tab, nag, send, session, browser, keepStopped } = await stopped();
  nag();
  await until(() => tab.view.restart);
  await keepStopped();
  await until(() => !session.isRunning);
  browser.endWorker();
  await pass(hour);
  nag();
  await until(() => !session.isRunning, 10 * second);
  await until(() => tab.state === 'idle');
  expect(tab.view.keptStopped.stops).toBe(2);

  send();
  await pass(minute);
  expect([session.run?.prompt, tab.view.keptStopped, tab.view.restart]).toEqual([
    'Mine',
    undefined,
    undefined,
  ]);
});

test('a prompt that was sent while no worker listened is not stopped', async () => {
  const { tab, nag, send, session, browser, keepStopped } = await stopped();
  nag();
  await until(() => tab.view.restart);
  await keepStopped();
  await pass(minute);
  browser.endWorker();
  send();
  await pass(minute);
  expect([session.run?.prompt, tab.view.keptStopped]).toEqual(['Mine', undefined]);
});

test('a prompt that is typed just as a restart begins frees no run, and is handed back', async () => {
  const { tab, nag, send, session, keepStopped } = await stopped();
  nag();
  await until(() => tab.view.restart);
  await keepStopped();
  await pass(minute);
  nag();
  send();
  await until(() => !session.isRunning, 15 * second);
  await until(() => tab.composer.length > 0);
  expect([session.runs.at(-1).prompt, tab.composer]).toEqual(['The work is not done', ['Mine']]);
});

test('Keep stopped gives up on an extension that never does, and says so again', async () => {
  const { tab, nag, session, keepStopped } = await stopped();
  nag();
  await until(() => tab.view.restart);
  await keepStopped();
  for (let round = 0; round < 30; round++) {
    await pass(10 * second);
    if (!session.isRunning) nag();
  }
  expect([session.runs.length, tab.view.keptStopped]).toEqual([22, undefined]);
  expect(tab.view.restart).toBeDefined();
});
