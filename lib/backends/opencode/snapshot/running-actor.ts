import type { Actor, Call, Progress, Question } from '../../../session/snapshot';
import { describeArgs } from '../../../session/tidy';
import { text } from '../../../text';
import { minute } from '../../../time';
import type { Server } from '../../../transport/server';
import { pathOf } from '../paths';
import type { SessionInfo, ToolPart } from '../schema';
import { mcpServerOf, reconnectWarning } from './mcp';
import type { Runs } from './runs';
import { childIdOf, firstPromptId, isRepeating, toolParts } from './transcript';

/** No event tells of a call's arguments being written, and a large file takes minutes. */
const writingPatience = { slowMs: 5 * minute, stuckMs: 15 * minute };

export interface Outlook {
  runs: Runs;
  server: Pick<Server, 'origin' | 'localTime'>;
  /** Set while there is no event stream: since when a streaming model would have gone unseen. */
  deafSince?: number;
}

function questionOf({ runs, server }: Outlook, id: string, isChild: boolean): Question | undefined {
  const request = runs.requestForUser(id);
  if (!request) return undefined;
  const words =
    'permission' in request
      ? text('opencode_permission', request.permission, request.patterns.join(', '))
      : request.questions.map(({ question }) => question).join('\n');
  // A parent's page shows a subagent's request only if it was open when the subagent began.
  return { text: words, path: isChild ? pathOf(server.origin, id) : undefined };
}

function progressOf({ runs, server, deafSince }: Outlook, id: string): Progress {
  const seenAt = runs.mirror.signs.get(id)?.progressAt;
  const message = runs.liveMessage(id);
  const parts = toolParts(message ? [message] : []);
  const running = parts.filter(({ state }) => state.status === 'running');
  const outputs = running.flatMap(({ state }) => String(state.metadata?.output ?? '') || []);
  const times = parts.flatMap(({ state: { time } }) => (time ? (time.end ?? time.start) : []));
  // Neither a model's text nor a command's output is dated, so both count from when they're seen.
  const isDated = running.length > 0 && outputs.length === 0;
  return {
    at: isDated ? Math.max(seenAt ?? 0, ...times.map((time) => server.localTime(time))) : seenAt,
    mark: [message?.info.id, message?.parts.length, ...outputs.map(fingerprint)].join(),
    observedAt: running.length === 0 ? deafSince : undefined,
  };
}

/** OpenCode keeps only the end of a long output, so its length alone would stop changing. */
const fingerprint = (output: string) => `${output.length} ${output.slice(-80)}`;

export function callOf({ server }: Outlook, { id, tool, state }: ToolPart): Call {
  const { timeout, description } = state.input;
  return {
    id,
    tool,
    args: describeArgs(tool === 'task' && description ? description : state.input),
    startedAt: state.time ? server.localTime(state.time.start) : Date.now(),
    timeoutMs: tool === 'bash' && typeof timeout === 'number' ? timeout : undefined,
  };
}

function liveCallOf(outlook: Outlook, part: ToolPart, above: string[]): Call {
  const { runs } = outlook;
  const childId = childIdOf(part);
  const child = runs.mirror.sessions.get(childId ?? '');
  const call = callOf(outlook, part);
  const mcpServer = mcpServerOf(runs, part);
  if (mcpServer) return { ...call, skip: { confirm: reconnectWarning(runs, part, mcpServer) } };

  const line = [...above, part.sessionID];
  if (child && !line.includes(child.id) && runs.isRunning(child.id)) {
    return { ...call, skip: {}, child: runningActor(outlook, child, line) };
  }
  return above.length > 0 ? { ...call, skip: {} } : call;
}

export function runningActor(outlook: Outlook, { id, title }: SessionInfo, above: string[]): Actor {
  const { runs, server } = outlook;
  const tail = runs.tail(id);
  const status = runs.mirror.statuses.get(id);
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
      .map((part) => liveCallOf(outlook, part, above)),
    work: unwritten && text('opencode_writing_call', unwritten.tool),
    patience: unwritten && writingPatience,
    wait:
      status?.type === 'retry'
        ? { reason: text('opencode_retry', status.message), until: server.localTime(status.next) }
        : undefined,
    question: questionOf(outlook, id, above.length > 0),
    progress: progressOf(outlook, id),
    repeating: isRepeating(tail, promptId),
  };
}
