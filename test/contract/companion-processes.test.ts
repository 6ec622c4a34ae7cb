import { describe, expect, test } from 'vitest';
import { listByProc } from '@/companion/process-table.ts';
import * as api from '@/lib/backends/pi-web/background';
import { requestFor } from '@/lib/model/views';
import { bash, neverReturns } from '../rig/pi-web/page.ts';
import { ignoresTerm, inContextMode, marked, spins } from '../rig/pi-web/processes.ts';
import { useApp } from '../rig/suite.ts';
import { until } from '../rig/until.ts';
import { connect } from './connect.ts';

const keys = ({ remarks }) => remarks.map(({ key }) => key);
const runsDeaf = ({ command }) => ['runs_deaf', { command }];

async function act(link, action, id, more) {
  const session = await link.read(id);
  return link.stop({ ...requestFor(action, session, session.actors[0]), ...more });
}

describe('with the companion in place', () => {
  const pi = useApp('pi-web', { companion: true });
  const lastResult = async (id) => (await pi.results(id)).at(-1);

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

    expect(receipt).toMatchObject({ outcome: 'settled', remarks: [{ key: 'pi_ended_processes' }] });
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

  test("pi-web's own Stop ends one that ignores TERM, and one that left its group", async () => {
    const [deaf, escaped] = [marked(pi, ignoresTerm), marked(pi)];
    const id = await start('Deaf', deaf, bash(`(setsid ${escaped.command} &); ${deaf.command}`));
    await escaped.begins();
    await pi.command(id, { type: 'abort' });
    await expect.poll(() => [deaf.isAlive(), escaped.isAlive()]).toEqual([false, false]);
  });

  test('a daemon of an earlier call, and a helper that the call started, are left alone', async () => {
    const [daemon, helper, own] = [marked(pi), marked(pi), marked(pi, ignoresTerm)];
    const id = await pi.run('Daemon', bash(`setsid ${daemon.command} >/dev/null 2>&1 &`), {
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
    await act(await connect(api, pi), 'stop', id);
    expect([own.isAlive(), daemon.isAlive()]).toEqual([false, true]);
  });

  test('a server that others may share is named, and not ended', async () => {
    const [server, own] = [marked(pi, 'exec bash -c "exec -a tmux sleep 3600"'), marked(pi)];
    const id = await start('Shares', own, bash(`(setsid ${server.command} &); ${own.command}`));
    await server.begins();
    const { leftovers } = await act(await connect(api, pi), 'stop', id);
    expect([own.isAlive(), server.isAlive()]).toEqual([false, true]);
    expect(leftovers).toMatchObject([{ name: 'tmux 3600' }]);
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

    const ended = await act(link, 'end', id, { targets: [receipt.leftovers[0].id] });
    expect([ended.outcome, process.isAlive()]).toEqual(['settled', false]);
  });

  test('a process that no receipt named cannot be ended by its key', async () => {
    const process = marked(pi);
    await start('Bystander', process);
    const id = await pi.run('Stopped', neverReturns);
    await pi.command(id, { type: 'abort' });
    const named = listByProc().filter(
      (one) => one.context().includes(pi.home) && one.name === 'sleep',
    );
    expect(named).not.toEqual([]);
    await pi.command('unstick', {
      type: 'unstick',
      words: ['end', id, ...named.map(({ key }) => key)],
    });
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
});
