import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { beforeEach, expect, test } from 'vitest';
import { listByPs, listProcesses } from '@/companion/process-table.ts';
import * as api from '@/lib/backends/pi-web/background';
import { requestFor } from '@/lib/model/views';
import { breakPs, hideEnvironments } from '../rig/pi-web/mac-ps.ts';
import { bash, neverReturns } from '../rig/pi-web/page.ts';
import {
  detached,
  ignoresTerm,
  inContextMode,
  inOwnSession,
  marked,
  spins,
} from '../rig/pi-web/processes.ts';
import { useApp } from '../rig/suite.ts';
import { until } from '../rig/until.ts';
import { connect } from './connect.ts';

export const keys = ({ remarks }) => remarks.map(({ key }) => key);
export const names = ({ leftovers = [] }) => leftovers.map(({ name }) => name);
export const runsDeaf = ({ command }) => ['runs_deaf', { command }];
const tools = [
  ['bash', bash],
  ['ctx_execute', inContextMode],
];

export async function act(link, action, id, more) {
  const session = await link.read(id);
  return link.stop({ ...requestFor(action, session, session.actors[0]), ...more });
}

const lastStop = async (link, id) => (await link.readFresh(id)).actors[0].lastStop;

/** `companion` is the option of `useApp`: true, or `as on macOS`. */
export function testProcesses(companion) {
  const pi = useApp('pi-web', { companion });
  const isByPs = companion !== true;
  if (isByPs) beforeEach(() => hideEnvironments(pi.home));
  const lastResult = async (id) => (await pi.results(id)).at(-1);
  const toldToModel = async (id) => (await lastResult(id)).content[0].text;

  async function start(title, process, turn = inContextMode(process.command)) {
    const id = await pi.run(title, turn);
    await process.begins();
    return id;
  }

  test("of two sessions in context-mode, the stopped one's process ends and the other's lives", async () => {
    const [first, second] = [marked(pi), marked(pi)];
    const stopped = await start('First', first, inContextMode(`echo so far; ${first.command}`));
    const other = await start('Second', second);
    const receipt = await act(await connect(api, pi), 'stop', stopped);

    expect(receipt).toMatchObject({
      outcome: 'settled',
      remarks: [{ key: 'pi_ended_one', args: [first.name] }],
    });
    expect([first.isAlive(), second.isAlive()]).toEqual([false, true]);
    expect(await pi.isRunning(other)).toBe(true);
    expect(await lastResult(stopped)).toMatchObject({
      isError: true,
      content: [{ text: expect.stringMatching(/^Stopped by the user.*\nso far/s) }],
    });
  });

  test('calls with the very same code are told apart', async () => {
    const [first, second] = [marked(pi), marked(pi)];
    const code = `if mkdir ${pi.project}/taken; then ${first.command}; else ${second.command}; fi`;
    await start('First', first, inContextMode(code));
    const stopped = await start('Second', second, inContextMode(code));
    await act(await connect(api, pi), 'stop', stopped);
    expect([first.isAlive(), second.isAlive()]).toEqual([true, false]);
  });

  test.each(tools)("pi-web's own Stop of %s spares a daemon, and says so", async (_, tool) => {
    const [daemon, own] = [marked(pi), marked(pi)];
    const id = await start('Serves', own, tool(`${detached(daemon.command)}; ${own.command}`));
    await daemon.begins();
    const link = await connect(api, pi);
    await link.read(id);
    await pi.command(id, { type: 'abort' });
    await until('it is at rest', async () => !(await pi.isRunning(id)));
    await link.read(id);

    const told = await until('the stop is told of', () => lastStop(link, id));
    expect([daemon.isAlive(), own.isAlive()]).toEqual([true, false]);
    expect(told.remarks[0]).toEqual({ key: 'pi_ended_one', args: [own.name] });
    expect(names(told)).toEqual([daemon.name]);
    expect(await toldToModel(id)).toMatch(
      new RegExp(`ended with it:\\n- ${own.name}\\n.*running:\\n- ${daemon.name} \\(pid`, 's'),
    );

    const receipt = await act(link, 'end', id, { targets: [told.leftovers[0].id] });
    expect([receipt.outcome, daemon.isAlive()]).toEqual(['settled', false]);
    expect(await lastStop(link, id)).toBeUndefined();
    expect(JSON.stringify(await pi.transcript(id))).toContain(`ended this process: ${daemon.name}`);
  });

  test.each(tools)('%s loses what is tied to it by parent or by group', async (_, tool) => {
    const [child, orphan, deaf] = [marked(pi), marked(pi), marked(pi, ignoresTerm)];
    const code = `${inOwnSession(child.command)} & (${orphan.command} &); ${deaf.command}`;
    const id = await start('Tied', deaf, tool(code));
    for (const process of [child, orphan]) await process.begins();
    const link = await connect(api, pi);
    const receipt = await act(link, 'stop', id);
    expect([child, orphan, deaf].filter(({ isAlive }) => isAlive())).toEqual([]);
    expect([keys(receipt), names(receipt)]).toEqual([['pi_ended_several'], []]);
    expect(await lastStop(link, id)).toBeUndefined();
  });

  test("a script's next command doesn't run after the stop", async () => {
    const [own, next] = [marked(pi), join(pi.project, 'next-step')];
    const id = await start('Steps', own, inContextMode(`${own.command}; touch ${next}`));
    await act(await connect(api, pi), 'stop', id);
    expect([own.isAlive(), existsSync(next)]).toEqual([false, false]);
  });

  test('a script that has replaced itself is ended or listed, and never lost', async () => {
    const own = marked(pi);
    const id = await start('Execs', own, inContextMode(`exec ${own.command}`));
    const receipt = await act(await connect(api, pi), 'stop', id);
    expect(names(receipt)).toEqual(own.isAlive() ? [own.name] : []);
  });

  test('End process lets a database finish its checkpoint, and kills what ignores it', async () => {
    const saved = join(pi.project, 'saved');
    const shutsDown = `trap "sleep 4 && touch ${saved}; exit" TERM; while :; do sleep 1; done`;
    const [database, deaf, own] = [marked(pi, shutsDown), marked(pi, ignoresTerm), marked(pi)];
    const code = `${detached(database.command)}; ${detached(deaf.command)}; ${own.command}`;
    const id = await start('Database', own, bash(code));
    for (const process of [database, deaf]) await process.begins();
    const link = await connect(api, pi);
    const { leftovers } = await act(link, 'stop', id);
    expect([database.isAlive(), deaf.isAlive(), leftovers.length]).toEqual([true, true, 2]);

    const end = async ({ file }) => {
      const target = leftovers.find(({ name }) => name.includes(file));
      const { outcome, startedAt, endedAt } = await act(link, 'end', id, { targets: [target.id] });
      expect(outcome).toBe('settled');
      return endedAt - startedAt;
    };
    await end(database);
    const deafMs = await end(deaf);
    expect([existsSync(saved), database.isAlive(), deaf.isAlive()]).toEqual([true, false, false]);
    expect(deafMs).toBeGreaterThan(10_000);
  });

  test("after pi-web's own Stop, a session tells of its subagent's processes", async () => {
    const [daemon, own] = [marked(pi), marked(pi)];
    pi.model.script('child task', bash(`${detached(daemon.command)}; ${own.command}`));
    const task = { prompt: 'child task', description: 'Serve', subagent_type: 'general-purpose' };
    const id = await start('Parent', own, { calls: [['Agent', task]] });
    await daemon.begins();
    const link = await connect(api, pi);
    await link.read(id);
    await pi.command(id, { type: 'abort' });
    const told = await until('the stop is told of', () => lastStop(link, id));
    expect([names(told), own.isAlive()]).toEqual([[daemon.name], false]);
    expect(await toldToModel(id)).toContain(daemon.name);
  });

  test.runIf(isByPs)('if ps fails, a stop works and says so, and the stream goes on', async () => {
    breakPs(pi.home);
    const own = marked(pi);
    const id = await start('Blind', own, bash(own.command));
    await until('its processes are due a look', async () => {
      const { at, sessions } = (await pi.api('/agent/unstick')).state;
      return at - sessions[id].run.calls[0].startedAt > 1500;
    });
    const link = await connect(api, pi);
    await link.read(id);
    const receipt = await act(link, 'stop', id);
    expect([receipt.outcome, keys(receipt)]).toEqual(['settled', ['pi_process_list_failed']]);
    expect(await toldToModel(id)).toContain('could not be listed');
    const streams = link.sent.filter(({ url }) => url.endsWith('/events'));
    expect(streams.map(({ url }) => new URL(url).pathname)).toEqual(['/api/agent/unstick/events']);
  });

  test('a daemon of an earlier call, and a helper that the call started, are left alone', async () => {
    const [daemon, helper, own] = [marked(pi), marked(pi), marked(pi, ignoresTerm)];
    const id = await pi.run('Daemon', bash(detached(daemon.command)), {
      calls: [['starts_helper', { command: helper.command }], runsDeaf(own)],
    });
    for (const process of [daemon, helper, own]) await process.begins();
    const receipt = await act(await connect(api, pi), 'stop', id);
    expect([daemon.isAlive(), helper.isAlive(), own.isAlive()]).toEqual([true, true, false]);
    expect(receipt.leftovers).toBeUndefined();
  });

  test("a batch is not taken for the owner of another session's daemon that has its words", async () => {
    const [own, daemon] = [marked(pi), marked(pi)];
    const commands = [own.command, 'ls'].map((command) => ({ label: 'step', command }));
    const id = await start('Batch', own, {
      calls: [['ctx_batch_execute', { commands, queries: ['x'] }]],
    });
    const code = `ls ; ${daemon.command}`;
    const serves = ['ctx_execute', { language: 'shell', code, background: true, timeout: 300 }];
    const other = await start('Serves', daemon, { calls: [serves] });
    await until('its call has returned', async () => !(await pi.isRunning(other)));
    expect(keys(await act(await connect(api, pi), 'stop', id))).toContain('pi_batch_went_on');
    expect([own.isAlive(), daemon.isAlive()]).toEqual([false, true]);
  });

  test("Skip call ends that call's process, and not its sibling's", async () => {
    const [skipped, sibling] = [marked(pi), marked(pi)];
    const id = await start('Two', sibling, { calls: [runsDeaf(skipped), runsDeaf(sibling)] });
    await skipped.begins();
    const link = await connect(api, pi);
    const [call] = (await link.read(id)).actors[0].calls;
    expect((await act(link, 'skip', id, { callId: call.id })).outcome).toBe('settled');
    expect([skipped.isAlive(), sibling.isAlive()]).toEqual([false, true]);
  });

  test('after Skip call, the user and the model know which server is gone', async () => {
    const [server, daemon] = [marked(pi), marked(pi)];
    const code = `${detached(daemon.command)}; ${server.command} & wait`;
    const id = await start('Serves', server, bash(code));
    await daemon.begins();
    const link = await connect(api, pi);
    const [call] = (await link.read(id)).actors[0].calls;
    const receipt = await act(link, 'skip', id, { callId: call.id });
    expect([receipt.remarks[0].args, names(receipt)]).toEqual([[server.name], [daemon.name]]);
    expect(await toldToModel(id)).toContain(`ended with it:\n- ${server.name}\n`);
    expect([server.isAlive(), daemon.isAlive()]).toEqual([false, true]);
  });

  test('switched off, it names the process, which End process then ends', async ({
    onTestFinished,
  }) => {
    const set = (word) => pi.command('unstick', { type: 'unstick', words: ['processes', word] });
    const process = marked(pi);
    const id = await start('Kept', process);
    await set('off');
    onTestFinished(() => set('on'));
    const link = await connect(api, pi);
    const receipt = await act(link, 'stop', id);
    expect([keys(receipt), process.isAlive()]).toEqual([['pi_processes_kept'], true]);
    expect(names(receipt)).toEqual([process.name]);

    const ended = await act(link, 'end', id, { targets: [receipt.leftovers[0].id] });
    expect([ended.outcome, process.isAlive()]).toEqual(['settled', false]);
  });

  test('a process that no receipt named cannot be ended by its key', async () => {
    const process = marked(pi);
    await start('Bystander', process);
    const id = await pi.run('Stopped', neverReturns);
    await pi.command(id, { type: 'abort' });
    const { key } = (isByPs ? listByPs : listProcesses)().find(
      (one) => one.command() === process.name,
    );
    const ending = pi.command('unstick', { type: 'unstick', words: ['end', id, key] });
    await expect(ending).rejects.toThrow('No stop has listed that process');
    expect(process.isAlive()).toBe(true);
  });

  test('one stream tells a busy command from an idle one, with its output, and of a dialog', async () => {
    const [busy, idle] = [marked(pi, spins), marked(pi)];
    const ids = [
      await start('Busy', busy),
      await start('Idle', idle, bash(`echo hi; ${idle.command}`)),
    ];
    const link = await connect(api, pi);
    await link.readAll([]);
    const asking = await pi.run('Asks', { calls: [['asks_first', {}]] });
    const latest = (id) => link.updates.findLast((session) => session.id === id)?.actors[0];
    await expect.poll(() => latest(ids[0])?.calls[0].vitals?.busyAt).toBeDefined();
    await expect
      .poll(() => latest(ids[1])?.calls[0])
      .toMatchObject({
        output: 'hi\n',
        vitals: { name: 'sleep', cpuPercent: 0, busyAt: undefined },
      });
    await expect.poll(() => latest(asking)?.question?.text).toBe('Deploy to production?');
    const streams = link.sent.filter(({ url }) => url.endsWith('/events'));
    expect(streams.map(({ url }) => new URL(url).pathname)).toEqual(['/api/agent/unstick/events']);
  });

  test('a background subagent is named and left, and Stop them does not wake the parent', async () => {
    pi.model.script('child task', bash('sleep 3600'));
    const task = { prompt: 'child task', description: 'Index', subagent_type: 'general-purpose' };
    const id = await pi.run(
      'Parent',
      { calls: [['Agent', { ...task, run_in_background: true }]] },
      neverReturns,
    );
    const link = await connect(api, pi);
    await until(
      'it hangs',
      async () => (await link.read(id)).actors[0].calls[0]?.tool === 'never_returns',
    );
    const { leftovers } = await act(link, 'stop', id);
    expect(leftovers).toMatchObject([{ kind: 'subagent', name: 'Index' }]);
    expect(await pi.isRunning(leftovers[0].id)).toBe(true);

    const replies = async () =>
      (await pi.transcript(id)).filter(({ role }) => role === 'assistant');
    const before = await replies();
    expect((await act(link, 'end', id, { targets: [leftovers[0].id] })).outcome).toBe('settled');
    expect((await pi.api('/agent/running')).runningSessionIds).toEqual([]);
    expect(await replies()).toEqual(before);
  });
}
