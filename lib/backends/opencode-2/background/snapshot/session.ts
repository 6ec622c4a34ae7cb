import { reconnectConfirmation } from '@/lib/backends/kit/opencode/mcp';
import { pathOf } from '@/lib/backends/kit/opencode/paths';
import { autoAcceptMs } from '@/lib/backends/kit/opencode/schema';
import { msg } from '@/lib/model/message';
import { describeArgs } from '@/lib/model/sanitize';
import {
  type Actor,
  type Call,
  type EarlyEnd,
  idleActor,
  type Session,
} from '@/lib/model/snapshot';
import { minute } from '@/lib/model/time';
import type { UserRequest } from '../schema';
import { type Cache, directoryOf, type Entry } from '../watch/cache';
import type { ToolCall } from '../watch/transcript';
import { backgroundChildren, mcpServerOf, shellIds } from './links';
import { childOf, progressOf, type SnapshotContext } from './progress';

/** A provider may send a call's arguments all at once, and a large file takes minutes. */
const writingThresholds = { slowMs: 5 * minute, stuckMs: 15 * minute };

const titleOf = ({ id, info }: Entry) => info?.title || id;

const wordsOf = (request: UserRequest) =>
  'action' in request
    ? msg('opencode_permission', request.action, request.resources.join(', '))
    : request.fields.flatMap(({ description, title }) => description ?? title ?? []).join('\n') ||
      (request.title ?? '');

function callOf({ http }: SnapshotContext, { key, name, input, ranAt }: ToolCall): Call {
  const { timeout, description } = input;
  const hasLimit = name === 'shell' && typeof timeout === 'number' && timeout > 0;
  return {
    id: key,
    tool: name,
    args: describeArgs(name === 'subagent' && description ? description : input),
    startedAt: ranAt === undefined ? Date.now() : http.localTime(ranAt),
    timeoutMs: hasLimit ? timeout : undefined,
  };
}

/** The calls that a reconnection would fail too: those to that server from the same directory. */
const otherCallsTo = (cache: Cache, server: string, owner: Entry, own: ToolCall) =>
  [...cache.entries.values()]
    .filter((entry) => directoryOf(entry) === directoryOf(owner))
    .flatMap((entry) =>
      cache
        .runningCalls(entry)
        .filter((call) => call !== own && mcpServerOf(cache, entry, call) === server)
        .map(({ name }) => `${name} (${titleOf(entry)})`),
    );

function liveCallOf(context: SnapshotContext, entry: Entry, own: ToolCall, above: string[]): Call {
  const { cache } = context;
  const call = { ...callOf(context, own), output: entry.outputs.get(own.key)?.text };
  const server = mcpServerOf(cache, entry, own);
  if (server) {
    const confirm = reconnectConfirmation(server, otherCallsTo(cache, server, entry, own));
    return { ...call, skip: { confirm } };
  }
  const line = [...above, entry.id];
  const child = childOf(context, entry, own);
  if (child && !line.includes(child.id)) {
    return { ...call, skip: {}, child: runningActor(context, child, line, true) };
  }
  const hasShell = shellIds(cache, entry).has(own.key) && directoryOf(entry) !== undefined;
  return hasShell || above.length > 0 ? { ...call, skip: {} } : call;
}

function loopOf({ info, transcript, loops }: Entry, openCalls: Call[]) {
  const { replyId, calls = [] } = transcript ?? {};
  loops.setRun(info?.time.busy?.toString());
  // The newest reply's wait until it has ended, and so knows what it cost.
  const finished = calls.filter((call) => call.replyId !== replyId && call.status === 'finished');
  loops.addCalls(
    finished.map(({ key: id, name: tool, input, result, usage }) => ({
      id,
      tool,
      input,
      result,
      usage,
    })),
  );
  return loops.loop(replyId, openCalls);
}

function runningActor(
  context: SnapshotContext,
  entry: Entry,
  above: string[],
  isChild: boolean,
): Actor {
  const { cache, http } = context;
  const { id, info, transcript, askedAt = 0 } = entry;
  const { retry, openCalls = [] } = transcript ?? {};
  const unwritten = openCalls.find(({ status }) => status === 'streaming');
  const request = Date.now() - askedAt < autoAcceptMs ? undefined : entry.requests?.[0];
  const calls = cache.runningCalls(entry).map((call) => liveCallOf(context, entry, call, above));
  const { progress, notes } = progressOf(context, entry);
  const allNotes = [...notes, ...calls.flatMap(({ child }) => child?.notes ?? [])];
  return {
    id,
    name: isChild ? titleOf(entry) : undefined,
    phase: 'running',
    runId: info?.time.busy?.toString(),
    startedAt: info?.time.busy && http.localTime(info.time.busy),
    calls,
    work: unwritten && msg('opencode_writing_call', unwritten.name),
    thresholds: unwritten && writingThresholds,
    wait: retry && {
      reason: msg('opencode_retry', retry.error?.message ?? ''),
      until: http.localTime(retry.at),
    },
    question: request && {
      text: wordsOf(request),
      path: isChild ? pathOf(http.origin, id) : undefined,
    },
    progress,
    loop: loopOf(entry, calls),
    notes: [...new Map(allNotes.map((note) => [note.key, note])).values()],
  };
}

function ownActor(context: SnapshotContext, entry: Entry): Actor {
  if (context.cache.active.has(entry.id)) return runningActor(context, entry, [], false);
  const { id, info, transcript, isCutOff } = entry;
  const { busy, idle = 0 } = info?.time ?? {};
  // Otherwise the record may be that of a run which began after the list of runs was read.
  const isOver = isCutOff || transcript?.hasEnded || idle >= (busy ?? 0);
  const runId = isOver ? busy?.toString() : undefined;
  const found: EarlyEnd | undefined = isCutOff
    ? { kind: 'restart', id: runId ?? '' }
    : transcript?.earlyEnd;
  // A subagent's end is its parent's to deal with.
  const earlyEnd =
    found && !info?.parentID
      ? { ...found, at: found.at && context.http.localTime(found.at) }
      : undefined;
  const calls = transcript?.openCalls.map((call) => callOf(context, call)) ?? [];
  if (!isCutOff) return { ...idleActor(id), runId, earlyEnd };
  const notes = [msg('opencode2_cut_off')];
  return { ...idleActor(id, 'interrupted'), runId, calls, earlyEnd, notes };
}

function backgroundActor(context: SnapshotContext, entry: Entry): Actor {
  const wakesParent = !context.cache.active.has(entry.info?.parentID ?? '');
  const stopWarning = wakesParent ? { text: msg('opencode2_wakes_parent') } : undefined;
  return { ...runningActor(context, entry, [], true), stopWarning };
}

/** A subagent in the background outlives the run that began it, and so is an actor of its own. */
export const sessionOf = (context: SnapshotContext, entry: Entry): Session => ({
  id: entry.id,
  title: titleOf(entry),
  path: pathOf(context.http.origin, entry.id),
  actors: [
    ownActor(context, entry),
    ...backgroundChildren(context.cache, entry)
      .filter(({ error, transcript }) => transcript && !error)
      .map((child) => backgroundActor(context, child)),
  ],
});
