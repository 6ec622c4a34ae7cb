import type { HttpClient } from '@/lib/background/http/http-client';
import { msg } from '@/lib/model/message';
import { describeArgs } from '@/lib/model/sanitize';
import type { Actor, Call, Progress, Question } from '@/lib/model/snapshot';
import { minute } from '@/lib/model/time';
import { pathOf } from '../../paths';
import type { SessionInfo, ToolPart } from '../schema';
import { mcpServerOf, reconnectWarning } from './mcp';
import type { Runs } from './runs';
import { childIdOf, firstPromptId, isRepeating, toolParts } from './transcript';

/** No event tells of a call's arguments being written, and a large file takes minutes. */
const writingThresholds = { slowMs: 5 * minute, stuckMs: 15 * minute };

export interface SnapshotContext {
  runs: Runs;
  http: Pick<HttpClient, 'origin' | 'localTime'>;
  /** Set while there is no event stream: since when a streaming model would have gone unseen. */
  deafSince?: number;
}

function questionOf(
  { runs, http }: SnapshotContext,
  id: string,
  isChild: boolean,
): Question | undefined {
  const request = runs.requestForUser(id);
  if (!request) return undefined;
  const words =
    'permission' in request
      ? msg('opencode_permission', request.permission, request.patterns.join(', '))
      : request.questions.map(({ question }) => question).join('\n');
  // A parent's page shows a subagent's request only if it was open when the subagent began.
  return { text: words, path: isChild ? pathOf(http.origin, id) : undefined };
}

function progressOf({ runs, http, deafSince }: SnapshotContext, id: string): Progress {
  const seenAt = runs.cache.observations.get(id)?.progressAt;
  const message = runs.liveMessage(id);
  const parts = toolParts(message ? [message] : []);
  const running = parts.filter(({ state }) => state.status === 'running');
  const outputs = running.flatMap(({ state }) => String(state.metadata?.output ?? '') || []);
  const times = parts.flatMap(({ state: { time } }) => (time ? (time.end ?? time.start) : []));
  // Neither a model's text nor a command's output is dated, so both count from when they're seen.
  const isDated = running.length > 0 && outputs.length === 0;
  return {
    at: isDated ? Math.max(seenAt ?? 0, ...times.map((time) => http.localTime(time))) : seenAt,
    mark: [message?.info.id, message?.parts.length, ...outputs.map(fingerprint)].join(),
    observedAt: running.length === 0 ? deafSince : undefined,
  };
}

/** OpenCode keeps only the end of a long output, so its length alone would stop changing. */
const fingerprint = (output: string) => `${output.length} ${output.slice(-80)}`;

export function callOf({ http }: SnapshotContext, { id, tool, state }: ToolPart): Call {
  const { timeout, description } = state.input;
  return {
    id,
    tool,
    args: describeArgs(tool === 'task' && description ? description : state.input),
    startedAt: state.time ? http.localTime(state.time.start) : Date.now(),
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

export function runningActor(
  context: SnapshotContext,
  { id, title }: SessionInfo,
  above: string[],
): Actor {
  const { runs, http } = context;
  const tail = runs.tail(id);
  const status = runs.cache.statuses.get(id);
  const parts = runs.liveParts(id);
  const unwritten = parts.find(({ state }) => state.status === 'pending');
  const last = (runs.liveMessage(id) ?? tail.at(-1))?.info;
  const promptId = last?.parentID ?? last?.id;
  return {
    id,
    name: above.length > 0 ? title : undefined,
    phase: 'running',
    runId: firstPromptId(tail, promptId),
    calls: parts
      .filter(({ state }) => state.status === 'running')
      .map((part) => liveCallOf(context, part, above)),
    work: unwritten && msg('opencode_writing_call', unwritten.tool),
    thresholds: unwritten && writingThresholds,
    wait:
      status?.type === 'retry'
        ? { reason: msg('opencode_retry', status.message), until: http.localTime(status.next) }
        : undefined,
    question: questionOf(context, id, above.length > 0),
    progress: progressOf(context, id),
    repeating: isRepeating(tail, promptId),
  };
}
