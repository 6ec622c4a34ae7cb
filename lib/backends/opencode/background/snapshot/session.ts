import { wholeInput } from '@/lib/backends/kit/forms';
import { Actors, type Run } from '@/lib/backends/kit/opencode/actors';
import { callOf, type ToolCall } from '@/lib/backends/kit/opencode/calls';
import { prefixOf } from '@/lib/backends/kit/opencode/mcp';
import type { StreamCoverage } from '@/lib/backends/kit/stream-coverage';
import { msg } from '@/lib/model/message';
import { type Actor, type Offer, type Session, withSubagents } from '@/lib/model/snapshot';
import { minute } from '@/lib/model/time';
import type { UserRequest } from '../schema';
import type { Tracker } from '../watch/tracker';
import { toolCallOf } from '../watch/turns';
import { progressOf } from './progress';

// Closing a call and clearing a request are separate actions, as only the first can do harm.
const label = msg('action_repair');
const repair: Offer = { action: 'repair', label, warning: msg('opencode_repair_warning') };
const clear: Offer = { action: 'clear', label, warning: msg('opencode_clear_warning') };

/** No event tells of a call's arguments being written, and a large file takes minutes. */
const whileWriting = { isOutputUnseen: true, thresholds: { slowMs: 5 * minute } };

function questionOf(request: UserRequest, { liveParts }: Tracker): Run['asks'] {
  const ids = { id: request.id, askerId: request.sessionID };
  if ('permission' in request) {
    // Its patterns are only parts of a command.
    const call = liveParts.find(({ callID }) => callID === request.tool?.callID)?.state;
    return {
      text: msg('opencode_permission', request.permission, request.patterns.join(', ')),
      form: call?.status === 'running' ? { ...ids, text: wholeInput(call.input) } : undefined,
    };
  }
  const [first, second] = request.questions;
  const text = request.questions.map(({ question }) => question).join('\n');
  const options = first?.options?.map(({ label }) => label);
  const isSimple = !second && !first?.multiple && options?.length;
  return { text, form: isSimple ? { ...ids, text, options } : undefined };
}

/** The MCP server that a call went to, if that is certain. */
export function mcpServerOf({ directory }: Tracker, { tool }: { tool: string }) {
  const { servers = [], others = [] } = directory.mcpTools ?? {};
  const matches = servers.filter((server) => tool.startsWith(prefixOf(server)));
  return matches.length === 1 && !others.includes(tool) ? matches[0] : undefined;
}

function childOf(session: Tracker, call: ToolCall) {
  const child = session.childOf(session.liveParts.find(({ id }) => id === call.id));
  return child?.info && child.isRunning ? child : undefined;
}

function runOf(session: Tracker, coverage: StreamCoverage, storedAt?: number): Run {
  const {
    status,
    liveParts,
    pendingRequests: [request],
  } = session;
  const unwritten = liveParts.find(({ state }) => state.status === 'pending')?.tool;
  const at = status?.type === 'retry' ? session.cache.local(status.next) : undefined;
  return {
    ...(unwritten && { unwritten, ...whileWriting }),
    runId: session.transcript.runId,
    retry: at === undefined ? undefined : { message: status?.message, at },
    asks: request && questionOf(request, session),
    progress: progressOf(session, coverage, storedAt),
  };
}

function withNotes(actor: Actor, session: Tracker, { isBlind }: StreamCoverage): Actor {
  const members = withSubagents(actor);
  const isUnseen = members.some(({ progress }) => progress.observedAt !== undefined);
  const notes = [
    ...(isUnseen && isBlind ? [msg('opencode_no_stream')] : []),
    ...(session.directory.requestsUnreadSince === undefined ? [] : [msg('opencode_no_requests')]),
    ...(members.length > 1 ? [msg('opencode_skip_subagent')] : []),
  ];
  // OpenCode stops a subagent first, and its parent takes up the prompt before it is stopped too.
  const text = msg(members.length > 1 ? 'opencode_queued_may_begin' : 'opencode_queued_warning');
  return {
    ...actor,
    notes,
    stopWarning: session.transcript.hasQueuedPrompt ? { text } : undefined,
  };
}

function withEnd(actor: Actor, session: Tracker): Actor {
  const { messages, lastReply, laterPrompt, runId } = session.transcript;
  const calls = session.orphans().map((part) => callOf(toolCallOf(part, session.cache.local)));
  return {
    ...actor,
    phase: calls.length + session.leftRequests.length > 0 ? 'interrupted' : 'idle',
    // Unknown while a newer prompt is stored, and its run has yet to begin.
    runId: laterPrompt && laterPrompt.id !== runId ? undefined : runId,
    calls: calls.reverse(),
    // A subagent's end is its parent's to deal with. A prompt with no reply was queued, or is new.
    earlyEnd: session.info?.parentID || messages.at(-1) !== lastReply ? undefined : actor.earlyEnd,
    ...(calls.length > 0 && { offers: [repair] }),
  };
}

export function sessionOf(session: Tracker, coverage: StreamCoverage): Session {
  const { id, title, path } = session;
  const actors = new Actors(session.cache.sessions, coverage, { runOf, childOf, mcpServerOf });
  const actor = session.isRunning
    ? withNotes(actors.running(session), session, coverage)
    : withEnd(actors.atRest(session), session);
  const offers = session.leftRequests.length > 0 ? [clear] : [];
  return { id, title, path, project: session.info?.directory, actors: [{ offers, ...actor }] };
}
