import { pathOf } from '@/lib/backends/kit/opencode/paths';
import type { StreamCoverage } from '@/lib/backends/kit/stream-coverage';
import { earliest, latest } from '@/lib/backends/kit/times';
import { digest } from '@/lib/model/digest';
import { msg } from '@/lib/model/message';
import { describeArgs } from '@/lib/model/sanitize';
import type { Actor, Call, Progress, Question } from '@/lib/model/snapshot';
import { minute } from '@/lib/model/time';
import type { HttpClient } from '@/lib/watch/http/http-client';
import type { SessionInfo, Status, ToolPart } from '../schema';
import { mcpServerOf, reconnectWarning } from './mcp';
import type { Runs } from './runs';
import { childIdOf, finishedCalls, firstPromptId, toolParts } from './transcript';

/** No event tells of a call's arguments being written, and a large file takes minutes. */
const writingThresholds = { slowMs: 5 * minute };

/** OpenCode keeps only this much of the end of a command's output, so more of the same won't show. */
const keptOutputLength = 30_000;

export interface SnapshotContext {
  runs: Runs;
  http: Pick<HttpClient, 'origin' | 'localTime'>;
  coverage: Pick<StreamCoverage, 'isBlind' | 'resumedAt' | 'observedAt'>;
}

function questionOf(
  { runs, http }: SnapshotContext,
  { id, directory }: SessionInfo,
  isChild: boolean,
): Question | undefined {
  const request = runs.requestForUser(id);
  if (!request) return undefined;
  const words =
    'permission' in request
      ? msg('opencode_permission', request.permission, request.patterns.join(', '))
      : request.questions.map(({ question }) => question).join('\n');
  // A parent's page shows a subagent's request only if it was open when the subagent began.
  return { text: words, path: isChild ? pathOf(http.origin, id, directory) : undefined };
}

/** What a running call has told of its progress. A subagent's is told by its own session. */
function reportOf({ tool, state: { metadata = {} } }: ToolPart) {
  if (tool === 'bash') return String(metadata.output ?? '');
  return tool === 'task' || Object.keys(metadata).length === 0 ? '' : JSON.stringify(metadata);
}

/** A retry that names no time, or a subagent that names no session, can't be told from a hang. */
const isWaitUnknown = (status: Status | undefined, running: ToolPart[]) =>
  (status?.type === 'retry' && status.next === undefined) ||
  running.some((part) => part.tool === 'task' && !childIdOf(part));

/** Neither a model's text nor a command's output is dated, so both count from when they're seen. */
function progressOf({ runs, http, coverage }: SnapshotContext, info: SessionInfo): Progress {
  const message = runs.liveMessage(info.id);
  const parts = toolParts(message ? [message] : []);
  const running = parts.filter(({ state }) => state.status === 'running');
  const reports = running.flatMap((part) => reportOf(part) || []);
  const seenAt = runs.cache.observations.get(info.id)?.progressAt;
  // A call that waits for the user looks just like a hung one, but for the list of requests.
  const requestsReadAt = runs.cache.unreadRequests.get(info.directory);
  const progress = {
    mark: [message?.info.id, message?.parts.length, ...reports.map(digest)].join(),
    observedAt: isWaitUnknown(runs.cache.statuses.get(info.id), running) ? 0 : requestsReadAt,
  };

  if (running.length === 0 || reports.some(({ length }) => length >= keptOutputLength)) {
    const at = latest(seenAt, coverage.resumedAt);
    return {
      ...progress,
      at,
      observedAt: earliest(progress.observedAt, coverage.observedAt(at)),
    };
  }
  if (reports.length > 0) return { ...progress, at: coverage.isBlind ? undefined : seenAt };
  const times = parts.map(({ state: { time } }) => time && http.localTime(time.end ?? time.start));
  return { ...progress, at: latest(seenAt, ...times) };
}

export function callOf({ http }: SnapshotContext, { id, tool, state }: ToolPart): Call {
  const { timeout, description } = state.input;
  const { output } = state.metadata ?? {};
  return {
    id,
    tool,
    args: describeArgs(tool === 'task' && description ? description : state.input),
    startedAt: state.time ? http.localTime(state.time.start) : Date.now(),
    output: typeof output === 'string' ? output : undefined,
    timeoutMs: tool === 'bash' && typeof timeout === 'number' ? timeout : undefined,
  };
}

function liveCallOf(context: SnapshotContext, part: ToolPart, above: string[]): Call {
  const { runs } = context;
  const childId = childIdOf(part);
  const child = runs.cache.sessions.get(childId ?? '');
  const call = callOf(context, part);
  const mcpServer = mcpServerOf(runs, part);
  if (mcpServer) return { ...call, skip: { confirm: reconnectWarning(runs, part, mcpServer) } };

  const line = [...above, part.sessionID];
  if (child && !line.includes(child.id) && runs.isRunning(child.id)) {
    return { ...call, skip: {}, child: runningActor(context, child, line) };
  }
  return above.length > 0 ? { ...call, skip: {} } : call;
}

export function runningActor(context: SnapshotContext, info: SessionInfo, above: string[]): Actor {
  const { runs, http } = context;
  const { id, title } = info;
  const tail = runs.tail(id);
  const status = runs.cache.statuses.get(id);
  const parts = runs.liveParts(id);
  const unwritten = parts.find(({ state }) => state.status === 'pending');
  const last = (runs.liveMessage(id) ?? tail.at(-1))?.info;
  const promptId = last?.parentID ?? last?.id;
  const calls = parts
    .filter(({ state }) => state.status === 'running')
    .map((part) => liveCallOf(context, part, above));
  const loops = runs.cache.loopsOf(id);
  loops.setRun(promptId);
  loops.addCalls(finishedCalls(tail, promptId));
  return {
    id,
    name: above.length > 0 ? title : undefined,
    phase: 'running',
    runId: firstPromptId(tail, promptId),
    calls,
    work: unwritten && msg('opencode_writing_call', unwritten.tool),
    thresholds: unwritten && writingThresholds,
    isOutputUnseen: unwritten && true,
    wait:
      status?.type === 'retry' && status.next !== undefined
        ? {
            reason: msg('opencode_retry', status.message ?? ''),
            until: http.localTime(status.next),
          }
        : undefined,
    question: questionOf(context, info, above.length > 0),
    progress: progressOf(context, info),
    loop: loops.loop(last?.id, calls),
  };
}
