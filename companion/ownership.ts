// Which processes are a call's. Only those that are `certain` are ever ended unasked.

import asyncHooks from 'node:async_hooks';
import childProcess from 'node:child_process';
import crypto from 'node:crypto';
import fs from 'node:fs';
import type { Call } from './call.ts';
import { type Process, readOrEmpty } from './process-table.ts';

export interface Owned {
  certain: Process[];
  likely: Process[];
}

const tagName = 'UNSTICK_TAG';
/** A process that began later than this after a call did was hardly started for it. */
const startWindowMs = 10_000;

/** Whoever needs one first starts it, and it then works for others too. */
const sharedServer =
  /^(\S*\/)?(tmux|SCREEN|zellij|adb|sccache|watchman|gpg-agent|ssh-agent|emacs|bazel)\b|GradleDaemon|KotlinCompileDaemon|\[mux\]/;

export const currentCall = new asyncHooks.AsyncLocalStorage<Call>();

/** Tags whatever the server starts during a call. The tag survives `setsid` and a parent's death. */
export function tagSpawns(lifetime: AbortSignal) {
  type Spawn = (this: childProcess.ChildProcess, options: { envPairs?: string[] }) => unknown;
  const prototype = childProcess.ChildProcess.prototype as unknown as { spawn: Spawn };
  const { spawn } = prototype;
  prototype.spawn = function (options) {
    const call = currentCall.getStore();
    if (call && !call.hasReturned && options.envPairs && !lifetime.aborted) {
      const tag = `${tagName}=${crypto.randomUUID()}`;
      options.envPairs = [...options.envPairs.filter((pair) => !pair.startsWith(tagName)), tag];
      call.spawns.push({ tag, child: this });
    }
    return spawn.call(this, options);
  };
}

/** The server keeps talking to it, as to an MCP server, so other calls may need it. */
function isHelper({ stdin, stdio }: childProcess.ChildProcess) {
  const { bytesWritten = 0 } = (stdin ?? {}) as { bytesWritten?: number };
  return (Boolean(stdin?.writable) && bytesWritten > 0) || stdio.slice(3).some(Boolean);
}

/** The server's children, even those from before the companion, unless they were let go of. */
function heldChildren() {
  const handles = (process as { _getActiveHandles?(): unknown[] })._getActiveHandles?.() ?? [];
  return handles.filter((handle) => handle instanceof childProcess.ChildProcess);
}

/** The processes that a tool let go of, by `unref`, were meant to outlive its call. */
const wasLetGo = (child: childProcess.ChildProcess) =>
  (child as { _handle?: { hasRef?(): boolean } })._handle?.hasRef?.() === false;

const isAlive = (child: childProcess.ChildProcess) =>
  child.exitCode === null && child.signalCode === null;

/** Not inside a word: `ls` is not in `mkdir tools`. */
const holds = (script: string, source: string) =>
  ` ${script} `.replace(/\s+/g, ' ').includes(` ${source.replace(/\s+/g, ' ')} `);

function scriptIn(folder: string) {
  const names = fs.existsSync(folder) ? fs.readdirSync(folder) : [];
  const path = `${folder}/${names.find((name) => name.startsWith('script.'))}`;
  const writtenAt = fs.statSync(path, { throwIfNoEntry: false })?.mtimeMs;
  return writtenAt === undefined ? [] : [{ folder, writtenAt, text: readOrEmpty(path) }];
}

/** One look at the processes, for all the calls that are out. */
export class Ownership {
  private readonly table: Process[];
  /** Those that are young enough to be any call's, with their command lines and environments. */
  private readonly recent: { process: Process; context: string }[];
  private readonly doubtfulFolders = new Map<Call, string[]>();
  private readonly calls: Call[];
  private readonly returned: Call[];

  /** `returned` are context-mode's calls that have ended meanwhile, and may have left a daemon. */
  constructor(table: Process[], calls: Call[], returned: Call[]) {
    this.returned = returned;
    const since = Math.min(...calls.map(({ startedAt }) => startedAt));
    this.table = table;
    this.calls = calls;
    this.recent = table
      .filter(({ pid, startedAt }) => startedAt >= since && pid !== process.pid)
      .map((process) => ({ process, context: process.context() }));
    if (calls.some((call) => call.runsInContextMode)) this.assignFolders();
  }

  of(call: Call): Owned {
    const spawned = (wanted: boolean) =>
      call.spawns
        .filter(({ child }) => !isHelper(child) && wasLetGo(child) === wanted)
        .flatMap(({ tag, child }) => [
          ...this.mentioning(tag),
          ...this.table.filter(({ pid }) => pid === child.pid && isAlive(child)),
        ]);
    const inFolders = (folders: Iterable<string>) =>
      [...folders].flatMap((folder) => this.mentioning(`TMPDIR=${folder}`));

    const own = this.withOffspring([...spawned(false), ...inFolders(call.folders.values())]);
    const shared = this.withOffspring(
      own.filter((one) => sharedServer.test(one.command()) && !this.isUnderServer(one)),
    );
    const certain = own.filter((one) => !shared.includes(one));
    const likely = this.withOffspring([
      ...shared,
      ...spawned(true),
      ...inFolders(this.doubtfulFolders.get(call) ?? []),
      ...(certain.length > 0 || call.runsInContextMode ? [] : this.lookalikes(call)),
    ]);
    return { certain, likely: likely.filter((one) => !certain.includes(one)) };
  }

  private mentioning(text: string) {
    return this.recent.filter(({ context }) => context.includes(text)).map((it) => it.process);
  }

  /** Adds their descendants, and the groups that they lead: those may have cleared their tags. */
  private withOffspring(roots: Process[]) {
    const found = new Set(roots);
    for (const { pid } of found) {
      for (const other of this.table) {
        if (other.parentPid === pid || other.groupId === pid) found.add(other);
      }
    }
    return [...found];
  }

  private isUnderServer({ parentPid }: Process): boolean {
    const parent = this.table.find(({ pid }) => pid === parentPid);
    return parentPid === process.pid || (parent !== undefined && this.isUnderServer(parent));
  }

  /** context-mode's helper runs each piece of code from a script, in a folder that is its `TMPDIR`. */
  private assignFolders() {
    const known = new Set(this.calls.flatMap((call) => [...call.folders.values()]));
    const folders = this.recent
      .flatMap(({ context }) => /TMPDIR=(\S*\/\.ctx-mode-\w+)/.exec(context)?.[1] ?? [])
      .filter((folder) => !known.has(folder));
    const scripts = [...new Set(folders)]
      .flatMap(scriptIn)
      .sort((a, b) => a.writtenAt - b.writtenAt);

    for (const { folder, writtenAt, text } of scripts) {
      const couldHaveWritten = ({ runsInContextMode, startedAt, sources }: Call) =>
        runsInContextMode &&
        // A file's time is taken from a coarser clock.
        writtenAt > startedAt - 20 &&
        (sources.length > 1 || writtenAt < startedAt + startWindowMs);
      const matches = this.calls
        .filter(couldHaveWritten)
        .flatMap((call) =>
          call.sources
            .filter((source) => !call.folders.has(source) && holds(text, source))
            .map((source) => ({ call, source })),
        );
      // One call's code may be part of another's.
      const longest = Math.max(...matches.map(({ source }) => source.length));
      const best = matches.filter(({ source }) => source.length === longest);
      const rivals = this.returned
        .filter(
          ({ startedAt, returnedAt = 0 }) => writtenAt > startedAt - 20 && writtenAt <= returnedAt,
        )
        .flatMap(({ sources }) => sources.filter((source) => holds(text, source)));
      if (rivals.some(({ length }) => length > longest)) continue;
      const isSure = best.length === 1 && !rivals.some(({ length }) => length === longest);
      // A pi in a terminal may be running the same code.
      const isOurs = this.mentioning(`TMPDIR=${folder}`).some((one) => this.isUnderServer(one));
      for (const { call, source } of best) {
        if (isOurs && isSure && !call.isAmbiguous) call.folders.set(source, folder);
        else this.doubtfulFolders.set(call, [...(this.doubtfulFolders.get(call) ?? []), folder]);
      }
    }
  }

  /** For a call with no process of its own: those that began with it, under the server or a helper. */
  private lookalikes(call: Call) {
    const children = heldChildren();
    const pidsOf = (some: typeof children) => some.map(({ pid }) => pid);
    const helpers = pidsOf(children.filter(isHelper));
    const commands = call.isUntagged ? pidsOf(children.filter((child) => !isHelper(child))) : [];
    return this.recent
      .filter(({ process: { startedAt } }) => startedAt >= call.startedAt)
      .filter(({ process: { startedAt } }) => startedAt < call.startedAt + startWindowMs)
      .filter(({ process: { pid, parentPid, command }, context }) => {
        const runsIt = () => call.sources.some((source) => command().includes(source));
        if (helpers.includes(parentPid)) return runsIt();
        const isAnothers = context.includes(`${tagName}=`);
        return commands.includes(pid) && !isAnothers && (call.sources.length === 0 || runsIt());
      })
      .map((it) => it.process);
  }
}
