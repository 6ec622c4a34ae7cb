import type { Ending } from './ending.ts';
import type { Result } from './pi-web.ts';
import type { Spawn } from './spawns.ts';

/** A process that began later than this after a call did was hardly started for it. */
export const startWindowMs = 10_000;

/** A tool call, from its start until its processes are dealt with. */
export class Call {
  readonly spawns: Spawn[] = [];
  /** The process groups of its commands, by id: when each was last known to be its own. */
  readonly groups = new Map<number, number>();
  /** The keys of its processes at the last look. They are known even if they then detach themselves. */
  seen = new Set<string>();
  /** Its own, and those of its subagent's calls. */
  readonly endings: Ending[] = [];
  /** The call that runs the subagent which made it. */
  parent?: Call;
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

  readonly sessionId: string;
  readonly id: string;
  readonly tool: string;
  readonly args: unknown;
  startedAt: number;

  constructor(sessionId: string, id: string, tool: string, args: unknown, startedAt = Date.now()) {
    this.sessionId = sessionId;
    this.id = id;
    this.tool = tool;
    this.args = args;
    this.startedAt = startedAt;
    this.sources = [...new Set(sourcesIn(args))];
  }

  get hasReturned() {
    return this.returnedAt !== undefined;
  }

  /** The call that the user ended, which for a subagent's may be the one that waits on it. */
  get origin(): Call {
    return this.parent?.endedBy && !this.parent.hasReturned ? this.parent.origin : this;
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
