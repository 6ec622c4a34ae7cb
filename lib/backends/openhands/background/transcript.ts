import { isLasting, judgeLastReply, mayPass } from '@/lib/model/early-end';
import type { FinishedCall } from '@/lib/model/loops/call-loop';
import { describeArgs } from '@/lib/model/sanitize';
import type { Call, EarlyEnd } from '@/lib/model/snapshot';
import { second } from '@/lib/model/time';
import { type Conversation, type Event, isRunStart } from './client';

// What a conversation's last events say.

const mcpLimitMs = 300 * second;

const isAction = ({ kind }: Event) => kind === 'ActionEvent';
/** It is sent once as a call begins, and once more with its result. */
const isAcp = ({ kind }: Event) => kind === 'ACPToolCallEvent';
const isResult = (event: Event) =>
  isAcp(event)
    ? event.status === 'completed' || event.status === 'failed'
    : !isAction(event) && event.tool_call_id !== undefined;
const isAnswer = ({ kind, source }: Event) => kind === 'MessageEvent' && source === 'agent';
const isPrompt = ({ kind, source }: Event) => kind === 'MessageEvent' && source === 'user';
export const isMcp = ({ action }: Event) => action?.kind === 'MCPToolAction';
export const isSubagent = ({ tool }: Call) => ['task', 'workflow', 'delegate'].includes(tool);

const after = (events: Event[], isLast: (event: Event) => boolean) =>
  events.slice(events.findLastIndex(isLast) + 1);

export const lastRun = (events: Event[]) => after(events, isRunStart);

/** The conversation says that it waits for confirmation until the approved call has ended. */
export function wasApproved(events: Event[]) {
  const statuses = after(events, isAction).filter(({ key }) => key === 'execution_status');
  return (
    statuses.at(-2)?.value === 'waiting_for_confirmation' && statuses.at(-1)?.value === 'running'
  );
}

/** A prompt that came during the run, and that no step has followed. A stop's own result is an error. */
export const hasUnansweredPrompt = (events: Event[]) =>
  after(lastRun(events), (it) => isAnswer(it) || it.kind === 'ObservationEvent').some(isPrompt);

export function openActions(events: Event[]) {
  // The last batch. A restart may have left earlier calls without a result for good.
  const batch = after(events, (it) => isResult(it) || isAnswer(it)).filter(isAction);
  const acp = lastRun(events).filter(isAcp);
  const ended = new Set(acp.filter(isResult).map(({ tool_call_id }) => tool_call_id));
  return [...batch, ...acp.filter(({ tool_call_id }) => !ended.has(tool_call_id))];
}

const toolOf = ({ tool_name, tool_kind }: Event) => tool_name ?? tool_kind ?? 'other';
const inputOf = ({ tool_call, raw_input, title }: Event) =>
  tool_call?.arguments ?? raw_input ?? title;

function limitOf(event: Event) {
  const seconds = event.tool_name === 'terminal' ? event.action?.timeout : undefined;
  return isMcp(event) ? mcpLimitMs : (seconds ?? 0) * second;
}

/** A batch runs in turn and ends as one, so each call has the limit of them all, or none. */
export function toCalls(actions: Event[], timeOf: (event: Event) => number): Call[] {
  const limits = actions.map(limitOf);
  const timeoutMs = limits.includes(0) ? undefined : limits.reduce((sum, ms) => sum + ms, 0);
  return actions.map((action) => ({
    id: action.id,
    tool: toolOf(action),
    args: describeArgs(inputOf(action)),
    summary: action.title,
    startedAt: timeOf(action),
    timeoutMs,
    isOutputUnseen: true,
  }));
}

export const finishedCalls = (events: Event[]): FinishedCall[] =>
  events.filter(isResult).flatMap((end) => {
    const isItsAction = (it: Event) => isAction(it) && it.tool_call_id === end.tool_call_id;
    const action = isAcp(end) ? end : events.findLast(isItsAction);
    const input = action && inputOf(action);
    if (!action || input === undefined) return [];
    // A result that can't be read is not known to be the same.
    const result =
      end.observation?.content ?? end.error ?? JSON.stringify(end.raw_output) ?? action.id;
    return { id: action.id, tool: toolOf(action), input, result };
  });

/** OpenHands calls every 429 retryable, even that of a spent quota. */
const mayErrorPass = ({ classification, detail: message = '' }: Event) =>
  classification && classification.kind !== 'unknown'
    ? classification.retryable && !isLasting(message)
    : mayPass({ message });

export function earlyEndOf(
  { execution_status: status }: Conversation,
  events: Event[],
): Omit<EarlyEnd, 'id' | 'at'> | undefined {
  const run = lastRun(events);
  if (status === 'stuck') return { kind: 'looped' };
  if (status === 'error') {
    const error = run.findLast(({ kind }) => kind === 'ConversationErrorEvent');
    // Recovery from a crash sets the status and records no error.
    if (!error) return { kind: 'restart' };
    return { kind: 'refused', message: error.detail, mayPass: mayErrorPass(error) };
  }
  const last = run.findLast((it) => isAnswer(it) || isAction(it));
  // OpenHands itself asks again after an empty answer.
  const text = status === 'finished' && last?.llm_message?.content;
  return text ? judgeLastReply({ text, tools: [] }) : undefined;
}
