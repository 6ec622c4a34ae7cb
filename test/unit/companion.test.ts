import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { describe, expect, onTestFinished, test } from 'vitest';
import { endProcesses } from '@/companion/end-processes.ts';
import { listByProc, listByPs } from '@/companion/process-table.ts';
import { Vitals } from '@/companion/vitals.ts';

async function start(script) {
  const env = { ...process.env, MARK: 'mine' };
  const child = spawn(
    process.execPath,
    ['-e', `${script}; console.log(); setInterval(() => {}, 1e6)`],
    { env },
  );
  onTestFinished(() => child.kill('SIGKILL'));
  await once(child.stdout, 'data');
  return child;
}

describe.each([
  ['/proc', listByProc],
  ['ps', listByPs],
])('by %s', (_, list) => {
  const own = (child) => (table) => table.filter(({ pid }) => pid === child.pid);

  test('a process is listed with its parent and environment, and ended though it ignores TERM', async () => {
    const child = await start("process.on('SIGTERM', () => {})");
    const [listed] = own(child)(list());
    expect([listed.parentPid, listed.context()]).toEqual([
      process.pid,
      expect.stringContaining('MARK=mine'),
    ]);
    const exit = once(child, 'exit');
    expect(await endProcesses(list, own(child))).toEqual({ ended: 1, left: [] });
    expect(await exit).toEqual([null, 'SIGKILL']);
  });
});

test('a pid that another process has taken gets no KILL', async () => {
  const child = await start("process.on('SIGTERM', () => {})");
  let looks = 0;
  const list = () => [{ pid: child.pid, key: looks++ === 0 ? 'the first' : 'its successor' }];
  const result = await endProcesses(list, (table) =>
    table.filter(({ key }) => key === 'the first'),
  );
  expect([result, child.signalCode]).toEqual([{ ended: 1, left: [] }, null]);
});

test.each([
  ['a compile', 3900, 0, true],
  ['a download', 40, 8e6, true],
  ['a loop that polls and sleeps', 40, 20_000, false],
])('whether %s is work', (_, cpuMs, bytes, isBusy) => {
  const vitals = new Vitals(0);
  vitals.sample([{ key: 'a', name: 'a', startedAt: 0, cpuMs, bytes: () => bytes }], 4000);
  expect(vitals.report.busyAt !== undefined).toBe(isBusy);
});
