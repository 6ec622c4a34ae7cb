import { judgeLastReply, mayPass } from '@/lib/model/early-end';
import type { FinishedCall } from '@/lib/model/loops/call-loop';
import { describeArgs } from '@/lib/model/sanitize';
import type { Call, EarlyEnd } from '@/lib/model/snapshot';
import { second } from '@/lib/model/time';
import type { Conversation, Event } from './client';

// What a conversation's last events say.

const mcpLimitMs = 300 * second;

const isAction = ({ kind }: Event) => kind === 'ActionEvent';
const isResult = (event: Event) => !isAction(event) && event.tool_call_id !== undefined;
const isAnswer = ({ kind, source }: Event) => kind === 'MessageEvent' && source === 'agent';
const isStatus = ({ key }: Event) => key === 'execution_status';
export const isMcp = ({ action }: Event) => action?.kind === 'MCPToolAction';

/** The event that began the present run, if it is among these. */
export function runStart(events: Event[]) {
  const last = events.findLast((it) => isStatus(it) && it.value !== 'waiting_for_confirmation');
  return last?.value === 'running' ? last : undefined;
}

/** The last batch. A restart may have left earlier calls without a result for good. */
export const openActions = (events: Event[]) =>
  events.slice(events.findLastIndex((it) => isResult(it) || isAnswer(it)) + 1).filter(isAction);

function limitOf(event: Event) {
  const seconds = event.tool_name === 'terminal' ? event.action?.timeout : undefined;
  return isMcp(event) ? mcpLimitMs : seconds && seconds * second;
}

/** With no limit, a command returns after 30 s of silence. So while it is open, it prints. */
export const isPrinting = (event: Event) => event.tool_name === 'terminal' && !limitOf(event);

/** A batch runs in turn and ends as one, so each call has the limit of them all. */
export function toCalls(actions: Event[], timeOf: (event: Event) => number): Call[] {
  const timeoutMs = actions.reduce((sum, action) => sum + (limitOf(action) ?? 0), 0) || undefined;
  return actions.map((action) => ({
    id: action.id,
    tool: action.tool_name ?? '',
    args: describeArgs(action.tool_call?.arguments),
    startedAt: timeOf(action),
    timeoutMs,
  }));
}

export const finishedCalls = (events: Event[]): FinishedCall[] =>
  events.filter(isResult).flatMap(({ tool_call_id, observation, error }) => {
    const action = events.findLast((it) => isAction(it) && it.tool_call_id === tool_call_id);
    if (!action?.tool_call) return [];
    const { id, tool_name: tool = '', tool_call } = action;
    // A result that can't be read is not known to be the same.
    return { id, tool, input: tool_call.arguments, result: observation?.content ?? error ?? id };
  });

export function earlyEndOf(
  { execution_status: status }: Conversation,
  events: Event[],
): Omit<EarlyEnd, 'id' | 'at'> | undefined {
  const run = events.slice(events.findLastIndex(({ value }) => value === 'running') + 1);
  if (status === 'stuck') return { kind: 'looped' };
  if (status === 'error') {
    const message = run.findLast(({ kind }) => kind === 'ConversationErrorEvent')?.detail;
    // Recovery from a crash sets the status and records no error.
    if (message === undefined) return { kind: 'restart' };
    return { kind: 'refused', message, mayPass: mayPass({ message }) };
  }
  const last = run.findLast((it) => isAnswer(it) || isAction(it));
  // OpenHands itself asks again after an empty answer.
  const text = status === 'finished' && last?.llm_message?.content;
  return text ? judgeLastReply({ text, tools: [] }) : undefined;
}
