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
  /** Its command line and its environment, as one text. */
  context(): string;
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
    const command = () => read('cmdline').replaceAll('\0', ' ').trim() || name;
    return {
      pid: Number(pid),
      parentPid,
      groupId,
      key: `${pid}@${startTicks}`,
      startedAt: bootedAt + (startTicks + 2) * cpuTickMs,
      name,
      cpuMs: fields.slice(11, 15).reduce((sum, ticks) => sum + ticks * cpuTickMs, 0),
      command,
      context: () => `${command()} ${read('environ').replaceAll('\0', ' ')}`,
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

export function listByPs(): Process[] {
  const options = {
    encoding: 'utf8',
    env: { ...process.env, LC_ALL: 'C' },
    maxBuffer: 2 ** 28,
  } as const;
  const ps = (...args: string[]) => childProcess.execFileSync('ps', args, options).split('\n');
  // The flag `e` adds each environment to its command.
  const contexts = new Map(
    ps('axeww', '-o', 'pid=,command=').map((line) => [Number.parseInt(line, 10), line]),
  );
  return ps('axww', '-o', 'pid=,ppid=,pgid=,state=,time=,lstart=,command=').flatMap(
    (line): Process | [] => {
      const [pid, parentPid, groupId, state, time = '', ...rest] = line.trim().split(/\s+/);
      const [start, command] = [rest.slice(0, 5).join(' '), rest.slice(5).join(' ')];
      if (!command || state?.startsWith('Z')) return [];
      return {
        pid: Number(pid),
        parentPid: Number(parentPid),
        groupId: Number(groupId),
        key: `${pid}@${Date.parse(start)}`,
        startedAt: Date.parse(start) + 2000,
        name: rest[5]?.split('/').at(-1) ?? '',
        cpuMs: durationMs(time),
        command: () => command,
        context: () => contexts.get(Number(pid)) ?? '',
        bytes: () => undefined,
      };
    },
  );
}

const listers: Record<string, () => Process[]> = { linux: listByProc, darwin: listByPs };

/** Undefined on any other system. */
export const listProcesses = listers[process.platform];
