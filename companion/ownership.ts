// Which processes are a call's.

import { type Call, startWindowMs } from './call.ts';
import { assignScripts, scriptFolderOf } from './context-mode.ts';
import type { Process } from './process-table.ts';
import { ancestorsOf, withOffspring } from './process-tree.ts';
import { hasExited, isHelper, serverChildren } from './spawns.ts';

export interface Owned {
  /** Its command, and what is tied to that by parent or process group. Only these are ended unasked. */
  held: Process[];
  /** The call started them, and no longer holds them: daemons. */
  detached: Process[];
  /** Only their start time and their command line speak for it. */
  likely: Process[];
}

/** Covers the error of a start time, and is too short for a group's id to be used again. */
const sameGroupMs = 3000;

const wordsIn = (text: string) => text.toLowerCase().match(/[\p{L}\p{N}_.-]+/gu) ?? [];

/** Most words of its command line are in the call's code. A variable there may hide the others. */
function resembles(one: Process, { sources }: Call) {
  const code = new Set(sources.flatMap(wordsIn));
  const words = wordsIn(one.command().replace(/^\S*\//, ''));
  return words.filter((word) => code.has(word)).length > words.length / 2;
}

/** One look at the processes, for all the calls that are out. */
export class Ownership {
  private readonly table: Process[];
  /** Those that are young enough to be any call's. No other's environment is looked at. */
  private readonly recent: Process[];
  private readonly doubtful: Map<Call, Process[]>;
  private readonly held: Map<Call, Process[]>;

  /** `returned` are context-mode's calls that have ended meanwhile. */
  constructor(table: Process[], calls: Call[], returned: Call[]) {
    const since = Math.min(...calls.map(({ startedAt }) => startedAt));
    this.table = table;
    this.recent = table.filter(({ pid, startedAt }) => startedAt >= since && pid !== process.pid);
    this.doubtful = assignScripts({ table, recent: this.recent, calls, returned });
    this.held = new Map(calls.map((call) => [call, this.heldBy(call)]));
  }

  of(call: Call): Owned {
    const held = this.held.get(call) ?? [];
    const taken = new Set([...this.held.values()].flat());
    const take = (roots: Process[]) => {
      const free = withOffspring(roots, this.table).filter((one) => !taken.has(one));
      for (const one of free) taken.add(one);
      return free;
    };
    const detached = take(this.recent.filter((one) => this.wasStartedBy(call, one)));
    const likely = take([
      ...(this.doubtful.get(call) ?? []),
      ...this.unreadableOrphans(call),
      ...(held.length > 0 ? [] : this.lookalikes(call)),
    ]);
    call.seen = new Set([...held, ...detached].map(({ key }) => key));
    return { held, detached, likely };
  }

  private heldBy({ spawns, groups }: Call) {
    const commands = spawns
      .filter(({ child, wasLetGo }) => !wasLetGo && !isHelper(child) && !hasExited(child))
      .flatMap(({ child }) => this.table.filter(({ pid }) => pid === child.pid));
    // A group outlives its leader, but once it is empty, a stranger may get its id.
    for (const [id, knownAt] of groups) {
      const isSame = (one: Process) => one.groupId === id && one.startedAt < knownAt + sameGroupMs;
      if (this.table.some(isSame)) groups.set(id, Date.now());
      else groups.delete(id);
    }
    const members = this.table.filter(({ groupId }) => groups.has(groupId));
    return withOffspring([...commands, ...members], this.table);
  }

  private wasStartedBy({ seen, spawns, folders }: Call, one: Process) {
    const hasSpawned = ({ child, tag }: Call['spawns'][number]) =>
      !isHelper(child) &&
      ((one.pid === child.pid && !hasExited(child)) || one.environment().includes(tag));
    return (
      seen.has(one.key) ||
      spawns.some(hasSpawned) ||
      [...folders.values()].some((folder) => folder === scriptFolderOf(one))
    );
  }

  /** macOS hides the environment of Apple's own programs, and with it the tag of such a daemon. */
  private unreadableOrphans(call: Call) {
    const server = this.table.find(({ pid }) => pid === process.pid);
    const adopters = [1, ...(server ? ancestorsOf(server, this.table) : []).map(({ pid }) => pid)];
    return this.recent
      .filter(
        ({ startedAt, parentPid }) => startedAt >= call.startedAt && adopters.includes(parentPid),
      )
      .filter((one) => resembles(one, call) && one.environment() === '');
  }

  /** For a call with no process of its own: those that began with it, under the server or a helper. */
  private lookalikes(call: Call) {
    const { helpers, untagged } = serverChildren();
    return this.recent
      .filter(({ startedAt }) => startedAt >= call.startedAt)
      .filter(({ startedAt }) => startedAt < call.startedAt + startWindowMs)
      .filter((one) => {
        const runsIt = () => call.sources.some((source) => one.command().includes(source));
        // A script that ends in `exec` no longer has its own path in its arguments.
        if (call.runsInContextMode) return helpers.includes(one.parentPid) && resembles(one, call);
        if (helpers.includes(one.parentPid)) return runsIt();
        const mayBeIts = call.isUntagged && untagged.includes(one.pid);
        return mayBeIts && (call.sources.length === 0 || runsIt());
      });
  }
}
