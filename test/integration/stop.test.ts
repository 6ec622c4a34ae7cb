import { expect, test } from 'vitest';
import { hangs, hangsInHook } from './harness/agent.ts';
import { until, useWorld } from './harness/world.ts';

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

test('the worker can be ended mid-stop, and no step is repeated', async () => {
  const { watch, app, browser } = useWorld();
  app.hasCompanion = true;
  const { session, tab } = await watch('Cut short', hangsInHook);
  await tab.forceStop();
  await until(() => app.commands().includes('abort'));
  browser.endWorker();

  await until(() => tab.view?.receipt);
  expect([tab.view.receipt.outcome, session.isRunning]).toEqual(['settled', false]);
  const acts = app.commands().filter((command) => command !== 'get_commands');
  expect(acts).toEqual(['abort', `/unstick settle ${session.id}`]);
});
