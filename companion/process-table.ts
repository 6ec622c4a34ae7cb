// The machine's processes: from /proc on Linux, and from `ps` on macOS.

import childProcess from 'node:child_process';
import fs from 'node:fs';
import os from 'node:os';

export interface Process {
  pid: number;
  parentPid: number;
  groupId: number;
  /** With its start time, a process can't be mistaken for a later one that has its pid. */
  key: string;
  /** The latest that it may have started. */
  startedAt: number;
  name: string;
  /** Its own and that of the children that it has waited for. */
  cpuMs: number;
  command(): string;
  /** As one text. Empty where the system hides it, as macOS does for Apple's own programs. */
  environment(): string;
  /** What it has read and written, where that is known. */
  bytes(): number | undefined;
}

/** Linux counts in hundredths of a second. */
const cpuTickMs = 10;

/** Empty for a file that has gone, or that is another user's. */
export function readOrEmpty(path: string) {
  try {
    return fs.readFileSync(path, 'utf8');
  } catch {
    return '';
  }
}

/** Most processes are never asked, and a few are asked many times. */
function lazy<Value>(make: () => Value) {
  let value: Value | undefined;
  return () => (value ??= make());
}

export function listByProc(): Process[] {
  const bootedAt = Date.now() - os.uptime() * 1000;
  const pids = fs.readdirSync('/proc').filter((name) => /^\d+$/.test(name));
  return pids.flatMap((pid): Process | [] => {
    const read = (file: string) => readOrEmpty(`/proc/${pid}/${file}`);
    // A name may hold anything, even brackets and line breaks.
    const [, name, rest = ''] = /^\d+ \((.*)\) (.*)/s.exec(read('stat')) ?? [];
    const fields = rest.split(' ').map(Number);
    const [, parentPid = 0, groupId = 0] = fields;
    const startTicks = fields[19] ?? 0;
    if (name === undefined || /^[ZX]/.test(rest)) return [];
    const words = (file: string) => read(file).replaceAll('\0', ' ').trim();
    return {
      pid: Number(pid),
      parentPid,
      groupId,
      key: `${pid}@${startTicks}`,
      startedAt: bootedAt + (startTicks + 2) * cpuTickMs,
      name,
      cpuMs: fields.slice(11, 15).reduce((sum, ticks) => sum + ticks * cpuTickMs, 0),
      command: lazy(() => words('cmdline') || name),
      environment: lazy(() => words('environ')),
      bytes: () =>
        [...read('io').matchAll(/^[rw]char: (\d+)/gm)].reduce((sum, [, n]) => sum + Number(n), 0),
    };
  });
}

/** `ps` writes `[[days-]hours:]minutes:seconds`. */
function durationMs(text: string) {
  const [seconds = 0, minutes = 0, hours = 0, days = 0] = text.split(/[-:]/).reverse().map(Number);
  return (((days * 24 + hours) * 60 + minutes) * 60 + seconds) * 1000;
}

/** Its lines, as words. Empty if it fails: an error would carry its output, with all environments. */
function runPs(flags: string, columns: string) {
  const { status, stdout } = childProcess.spawnSync('ps', [flags, '-o', columns], {
    encoding: 'utf8',
    // Dates in English and in UTC, and commands with no escapes. Every Mac has this locale.
    env: { PATH: process.env.PATH, TZ: 'UTC', LC_CTYPE: 'en_US.UTF-8' },
    maxBuffer: 2 ** 28,
    timeout: 5000,
  });
  return status === 0 ? stdout.split('\n').map((line) => line.trim().split(/\s+/)) : [];
}

export function listByPs(): Process[] {
  const rows = runPs('axww', 'pid=,ppid=,pgid=,state=,time=,lstart=,command=');
  if (rows.length === 0) throw new Error('ps failed');
  // The flag `e` adds each environment to its command.
  const withEnvironments = lazy(
    () => new Map(runPs('axeww', 'pid=,command=').map(([pid, ...words]) => [pid, words])),
  );
  return rows.flatMap(([pid, parentPid, groupId, state, time = '', ...rest]): Process | [] => {
    const [start, words] = [Date.parse(`${rest.slice(0, 5).join(' ')} UTC`), rest.slice(5)];
    if (words.length === 0 || state?.startsWith('Z')) return [];
    return {
      pid: Number(pid),
      parentPid: Number(parentPid),
      groupId: Number(groupId),
      key: `${pid}@${start}`,
      startedAt: start + 2000,
      name: words[0]?.split('/').at(-1) ?? '',
      cpuMs: durationMs(time),
      command: () => words.join(' '),
      environment: lazy(() => withEnvironments().get(pid)?.slice(words.length).join(' ') ?? ''),
      bytes: () => undefined,
    };
  });
}

const listers: Record<string, () => Process[]> = { linux: listByProc, darwin: listByPs };

/** Undefined on any other system. It throws if the list can't be had. */
export const listProcesses = listers[process.platform];
