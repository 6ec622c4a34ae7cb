import { expect, test } from 'vitest';
import { version } from '@/companion/protocol';
import { second } from '@/lib/model/time';
import { say } from './harness/agent.ts';
import { respond } from './harness/network.ts';
import { pass, until, useWorld } from './harness/world.ts';

/** A session at rest, whose companion says that the app's own Stop has left two daemons. */
async function withDaemons() {
  const { app, network, open } = useWorld();
  const session = app.run('Serve', say(second));
  await pass(2 * second);
  const left = ['redis', 'nginx'].map((key, pid) => ({ key, pid, command: key, why: 'detached' }));
  const ending = { at: Date.now(), isDone: true, hasFailed: false, mayHaveGoneOn: false };
  const commands = [];
  network.fault = ({ path, json }, reply, forward) => {
    if (path !== '/api/agent/unstick') return forward();
    if (json) commands.push(json.words);
    const sessions =
      commands.length > 0 ? {} : { [session.id]: { ending: { ...ending, ended: [], left } } };
    const state = {
      version,
      at: Date.now(),
      endsProcesses: true,
      seesProcesses: true,
      running: [],
      sessions,
    };
    respond(reply, 200, { running: true, state, data: state });
  };
  const tab = open(session);
  await until(() => tab.view?.actors[0].lastStop);
  const end = (key) =>
    tab.send('startAction', {
      server: tab.server.key,
      request: {
        action: 'end',
        sessionId: session.id,
        actorId: session.id,
        targets: [`${session.id} ${key}`],
      },
    });
  return { session, tab, commands, end };
}

test("End process takes what the app's own Stop left, and its receipt lists the rest", async () => {
  const { session, tab, commands, end } = await withDaemons();
  void end('redis');
  await until(() => tab.view.receipt);
  expect(commands).toEqual([['end', session.id, 'redis']]);
  expect(tab.view.receipt).toMatchObject({ outcome: 'settled', leftovers: [{ name: 'nginx' }] });
  expect(tab.view.actors[0].lastStop).toBeUndefined();
});

test('a process that was not listed is not asked for', async () => {
  const { tab, commands, end } = await withDaemons();
  void end('postgres');
  await pass(5 * second);
  expect([commands, tab.view.receipt]).toEqual([[], undefined]);
});
