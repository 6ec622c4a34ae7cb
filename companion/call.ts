import type childProcess from 'node:child_process';
import type { Result } from './pi-web.ts';

/** A tool call, from its start until its processes are dealt with. */
export class Call {
  /** What the server started for it. Each has a tag, which all its descendants inherit. */
  readonly spawns: { tag: string; child: childProcess.ChildProcess }[] = [];
  /** By code to run: the folder in which context-mode's helper ran it, once that is known. */
  readonly folders = new Map<string, string>();
  /** The code and the commands among its arguments. */
  readonly sources: string[];
  /** Its way out. Only a call that began after the companion did has one. */
  abort?: AbortController;
  /** Another call with the same code began at the same time, so their processes can't be told apart. */
  isAmbiguous = false;
  returnedAt?: number;
  endedBy?: 'stop' | 'skip';
  /** Its last update. */
  partial?: Result;
  updatedAt?: number;
  /** How many calls of the same tool stand before it in its message. */
  position?: number;

  readonly id: string;
  readonly tool: string;
  readonly args: unknown;
  startedAt: number;

  constructor(id: string, tool: string, args: unknown, startedAt = Date.now()) {
    this.id = id;
    this.tool = tool;
    this.args = args;
    this.startedAt = startedAt;
    this.sources = [...new Set(sourcesIn(args))];
  }

  get hasReturned() {
    return this.returnedAt !== undefined;
  }

  get runsInContextMode() {
    return this.tool.startsWith('ctx_');
  }

  /** It began before the companion did, so nothing that it started has a tag. */
  get isUntagged() {
    return this.abort === undefined;
  }
}

function sourcesIn(args: unknown): string[] {
  if (typeof args !== 'object' || args === null) return [];
  return Object.entries(args).flatMap(([name, value]) => {
    if (typeof value !== 'string') return sourcesIn(value);
    return /^(code|command|cmd|script)$/.test(name) && value.trim() ? value.trim() : [];
  });
}
