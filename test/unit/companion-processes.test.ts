import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { inspect } from 'node:util';
import {
  afterAll,
  afterEach,
  beforeEach,
  describe,
  expect,
  onTestFinished,
  test,
  vi,
} from 'vitest';
import { Call } from '@/companion/call.ts';
import { endProcesses } from '@/companion/end-processes.ts';
import { Ownership } from '@/companion/ownership.ts';
import { listByProc, listByPs } from '@/companion/process-table.ts';
import { binIn, breakPs, showEnvironments } from '../rig/pi-web/mac-ps.ts';

const home = mkdtempSync(join(tmpdir(), 'unstick-'));
beforeEach(() => {
  showEnvironments(home);
  vi.stubEnv('PATH', `${binIn(home)}:${process.env.PATH}`);
});
afterEach(() => {
  vi.unstubAllEnvs();
  vi.restoreAllMocks();
});
afterAll(() => rmSync(home, { recursive: true }));

async function start(script, ...args) {
  const env = { ...process.env, MARK: 'mine' };
  const code = `${script}; console.log(); setInterval(() => {}, 1e6)`;
  const child = spawn(process.execPath, ['-e', code, ...args], { env });
  onTestFinished(() => child.kill('SIGKILL'));
  await once(child.stdout, 'data');
  return child;
}

const own = (child) => (table) => table.filter(({ pid }) => pid === child.pid);

const listers = { ps: listByPs, ...(process.platform === 'linux' && { '/proc': listByProc }) };

describe.each(Object.entries(listers))('by %s', (_, list) => {
  test('a process is listed as it is, in any time zone', async () => {
    vi.stubEnv('TZ', 'Asia/Shanghai');
    const before = Date.now();
    const child = await start('', '构建 café');
    const [listed] = own(child)(list());
    expect(listed.parentPid).toBe(process.pid);
    expect(listed.command()).toMatch(/ 构建 café$/);
    expect(listed.environment()).toContain('MARK=mine');
    expect(listed.environment()).not.toContain('café');
    expect(listed.startedAt).toBeGreaterThanOrEqual(before);
    expect(listed.startedAt).toBeLessThan(Date.now() + 3000);
  });

  test('one that ignores TERM gets KILL', async () => {
    const child = await start("process.on('SIGTERM', () => {})");
    const exit = once(child, 'exit');
    expect(await endProcesses({ list, choose: own(child), graceMs: 100 })).toEqual([]);
    expect(await exit).toEqual([null, 'SIGKILL']);
  });
});

test('when ps fails, the error holds nothing that it printed', async () => {
  await start('', 'a-secret');
  breakPs(home);
  const error = await (async () => listByPs())().catch((error) => error);
  expect(error.message).toBe('ps failed');
  expect(inspect(error, { maxStringLength: null })).not.toContain('a-secret');
});

test('when ps fails only for environments, they count as hidden', async () => {
  const child = await start('');
  breakPs(home, 'axeww');
  expect(own(child)(listByPs())[0].environment()).toBe('');
});

describe('on a made-up table', () => {
  const row = (pid, more) => ({
    ...{ pid, key: `${pid}`, parentPid: 1, groupId: pid, startedAt: Date.now() },
    ...{ command: () => 'sleep 1', environment: () => '', ...more },
  });
  let signals;
  beforeEach(() => {
    signals = [];
    vi.spyOn(process, 'kill').mockImplementation((...sent) => signals.push(sent));
  });

  test('parents are signalled first, whatever their pids', async () => {
    const tables = [[row(10, { parentPid: 20 }), row(20, { parentPid: 30 }), row(30)], []];
    await endProcesses({ list: () => tables.shift(), choose: (table) => table, graceMs: 1000 });
    expect(signals.map(([pid]) => pid)).toEqual([30, 20, 10]);
  });

  test('a child that is started just before the KILL is ended too', async () => {
    const has = (signal) => signals.some((sent) => sent[1] === signal);
    const list = () => {
      if (has('SIGKILL')) return [];
      return has('SIGSTOP') ? [row(10), row(11, { parentPid: 10 })] : [row(10)];
    };
    await endProcesses({ list, choose: (table) => table.slice(0, 1), graceMs: 20 });
    expect(signals.join(' ')).toBe('10,SIGTERM 10,SIGSTOP 10,SIGKILL 11,SIGKILL');
  });

  test('a pid that another process has taken gets no KILL', async () => {
    const tables = [[row(10)], [row(10, { key: 'its successor' })]];
    const choose = (table) => table.filter(({ key }) => key === '10');
    await endProcesses({ list: () => tables.shift(), choose, graceMs: 20 });
    expect(signals).toEqual([[10, 'SIGTERM']]);
  });

  test.each([
    ['its own orphan', 0, 1],
    ['a stranger that got the id later', 60_000, 0],
  ])('in a group whose leader has gone, %s', (_, laterMs, heldCount) => {
    const call = new Call('session', 'call', 'bash', {});
    call.groups.set(10, Date.now());
    const table = [row(11, { groupId: 10, startedAt: Date.now() + laterMs })];
    expect(new Ownership(table, [call], []).of(call).held).toHaveLength(heldCount);
  });

  test('with no environment to go by, an orphan is listed only if it looks like the code', () => {
    const call = new Call('session', 'call', 'bash', { command: 'ssh -fN -L $PORT:db:5432 jump' });
    const table = [
      row(10, { command: () => '/usr/bin/ssh -fN -L 6000:db:5432 jump' }),
      row(11, { command: () => '/usr/bin/ssh other-host' }),
      row(12, { command: () => 'ssh -fN -L 6000:db:5432 jump', environment: () => 'TERM=xterm' }),
    ];
    expect(new Ownership(table, [call], []).of(call)).toEqual({
      held: [],
      detached: [],
      likely: [table[0]],
    });
  });
});
