// What the server itself starts during a call.

import asyncHooks from 'node:async_hooks';
import childProcess from 'node:child_process';
import crypto from 'node:crypto';
import type { Call } from './call.ts';

export interface Spawn {
  child: childProcess.ChildProcess;
  /** In the environment of all its descendants, so it finds those that have detached themselves. */
  tag: string;
  /** The tool called `unref`, so it was meant to outlive the call. */
  wasLetGo: boolean;
}

const tagName = 'UNSTICK_TAG';
const tagged = new WeakSet<childProcess.ChildProcess>();

export const currentCall = new asyncHooks.AsyncLocalStorage<Call>();

function noteSpawn(call: Call, child: childProcess.ChildProcess) {
  const spawn = { child, tag: `${tagName}=${crypto.randomUUID()}`, wasLetGo: false };
  const unref = child.unref.bind(child);
  child.unref = () => {
    spawn.wasLetGo = true;
    unref();
  };
  child.once('exit', () => {
    if (child.pid && !spawn.wasLetGo && !isHelper(child)) call.groups.set(child.pid, Date.now());
  });
  call.spawns.push(spawn);
  tagged.add(child);
  return spawn;
}

export function tagSpawns(lifetime: AbortSignal) {
  type Start = (this: childProcess.ChildProcess, options: { envPairs?: string[] }) => unknown;
  const prototype = childProcess.ChildProcess.prototype as unknown as { spawn: Start };
  const { spawn } = prototype;
  prototype.spawn = function (options) {
    const call = currentCall.getStore();
    if (call && !call.hasReturned && options.envPairs && !lifetime.aborted) {
      const inherited = options.envPairs.filter((pair) => !pair.startsWith(tagName));
      options.envPairs = [...inherited, noteSpawn(call, this).tag];
    }
    return spawn.call(this, options);
  };
}

/** The server keeps talking to it, as to an MCP server, so other calls may need it. */
export function isHelper({ stdin, stdio }: childProcess.ChildProcess) {
  const { bytesWritten = 0 } = (stdin ?? {}) as { bytesWritten?: number };
  return (Boolean(stdin?.writable) && bytesWritten > 0) || stdio.slice(3).some(Boolean);
}

export const hasExited = ({ exitCode, signalCode }: childProcess.ChildProcess) =>
  exitCode !== null || signalCode !== null;

/** The pids of the server's children, even those from before the companion, unless it let go of them. */
export function serverChildren() {
  const handles = (process as { _getActiveHandles?(): unknown[] })._getActiveHandles?.() ?? [];
  const children = handles.filter((handle) => handle instanceof childProcess.ChildProcess);
  return {
    helpers: children.filter(isHelper).map(({ pid }) => pid),
    untagged: children.filter((it) => !isHelper(it) && !tagged.has(it)).map(({ pid }) => pid),
  };
}
