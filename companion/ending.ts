import type { Owned } from './ownership.ts';
import type { Process } from './process-table.ts';
import type { LeftProcess } from './reports.ts';

type Found = Pick<Process, 'key' | 'pid' | 'parentPid'> & { command: string; tie: keyof Owned };

// A shell that runs a call's code. Its children say better what ran.
const scriptShell = /^\S*sh \S*\/\.ctx-mode-/;
const commandShell = /^\S*sh -c /;

const childOf = (one: Found, all: Found[]) => all.find(({ parentPid }) => parentPid === one.pid);

export const commandLine = (one: Process) => one.command().slice(0, 300);

/** What becomes of the processes of one call that the user has ended. */
export class Ending {
  state: 'pending' | 'done' | 'failed' = 'pending';
  /** Whether what the call holds is to be ended. */
  readonly isForced: boolean;
  /** The call is a batch, whose helper starts the next command when one is ended. */
  private readonly isBatch: boolean;
  /** By key. A command is taken while its process lives, as it can't be read later. */
  private readonly found = new Map<string, Found>();
  private alive = new Set<string>();

  constructor({ isForced, isBatch }: { isForced: boolean; isBatch: boolean }) {
    this.isForced = isForced;
    this.isBatch = isBatch;
  }

  note(table: Process[], owned: Owned) {
    for (const tie of ['held', 'detached', 'likely'] as const) {
      for (const one of owned[tie]) {
        const { key, pid, parentPid } = one;
        // One whose parent has just been ended did not detach itself.
        if (this.found.get(key)?.tie === 'held') continue;
        const command = this.found.get(key)?.command ?? commandLine(one);
        this.found.set(key, { key, pid, parentPid, command, tie });
      }
    }
    this.alive = new Set(table.map(({ key }) => key));
  }

  get hasSignalled() {
    return this.isForced && [...this.found.values()].some(({ tie }) => tie === 'held');
  }

  get mayHaveGoneOn() {
    return this.isBatch && this.hasSignalled;
  }

  /** Their commands. */
  get ended() {
    const held = [...this.found.values()].filter(({ tie }) => tie === 'held');
    const isShell = ({ command }: Found) => scriptShell.test(command) || commandShell.test(command);
    return held
      .filter((one) => !this.livesOn(one))
      .filter((one) => !(isShell(one) && childOf(one, held)))
      .map(({ command }) => command);
  }

  /** Of each tree of processes, only the top. */
  get left(): LeftProcess[] {
    const living = [...this.found.values()].filter((one) => this.livesOn(one));
    const ifHeld = this.isForced ? 'resists' : 'kept';
    return living
      .filter(({ parentPid }) => !living.some(({ pid }) => pid === parentPid))
      .map((one) => ({
        key: one.key,
        pid: one.pid,
        command: ((scriptShell.test(one.command) && childOf(one, living)) || one).command,
        why: one.tie === 'held' ? ifHeld : one.tie,
      }));
  }

  /** The call's result doesn't wait for a KILL, so it counts those that are due one as ended. */
  private livesOn({ key, tie }: Found) {
    const isDoomed = tie === 'held' && this.isForced && this.state === 'pending';
    return this.alive.has(key) && !isDoomed;
  }
}

const mostNamed = 10;

function section(title: string, lines: string[]) {
  if (lines.length === 0) return [];
  const more = lines.length > mostNamed ? [`and ${lines.length - mostNamed} more`] : [];
  return [[title, ...lines.slice(0, mostNamed), ...more].join('\n- ')];
}

/** Paragraphs for the model, which may count on a server that it has started. */
export function describeEndings(endings: Ending[]) {
  const left = (isDetached: boolean) =>
    endings
      .flatMap((ending) => ending.left)
      .filter(({ why }) => (why === 'detached') === isDetached)
      .map(({ command, pid }) => `${command} (pid ${pid})`);
  const mayHaveGoneOn = endings.some((ending) => ending.mayHaveGoneOn);
  const hasFailed = endings.some(({ state }) => state === 'failed');
  return [
    ...section(
      'These processes were ended with it:',
      endings.flatMap(({ ended }) => ended),
    ),
    ...section('These had detached themselves, and are still running:', left(true)),
    ...section('These may be its processes, and may still be running:', left(false)),
    ...(mayHaveGoneOn ? ['Later commands of the batch may have run.'] : []),
    ...(hasFailed ? ['Its processes could not be listed, and may still be running.'] : []),
  ];
}
