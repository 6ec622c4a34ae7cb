import { second } from '@/lib/model/time';
import type { Turn, TurnCall } from '@/lib/model/turns/turn';
import type { Event } from './client';
import { runStarts } from './runs';

const mcpLimitMs = 300 * second;

/** It is sent once as a call begins, and once more with its result. */
const isAcp = ({ kind }: Event) => kind === 'ACPToolCallEvent';
const isResult = (event: Event) =>
  isAcp(event)
    ? event.status === 'completed' || event.status === 'failed'
    : event.kind !== 'ActionEvent' && event.tool_call_id !== undefined;
const isOpen = ({ result }: TurnCall) => !result;
export const isAnswer = ({ kind, source, action }: Event) =>
  (kind === 'MessageEvent' && source === 'agent') || action?.kind === 'FinishAction';
export const isPrompt = ({ kind, source }: Event) => kind === 'MessageEvent' && source === 'user';
export const isMcp = ({ action }: Event) => action?.kind === 'MCPToolAction';
export const isSubagent = ({ tool }: { tool: string }) =>
  ['task', 'workflow', 'delegate'].includes(tool);

const inputOf = ({ tool_call, raw_input, title }: Event) =>
  tool_call?.arguments ?? raw_input ?? title;

function toCall(event: Event, startedAt: number): TurnCall {
  const tool = event.tool_name ?? event.tool_kind ?? 'other';
  const seconds = tool === 'terminal' ? event.action?.timeout : undefined;
  return {
    id: event.id,
    tool,
    input: inputOf(event),
    summary: event.title,
    startedAt,
    timeoutMs: isMcp(event) ? mcpLimitMs : (seconds ?? 0) * second,
    isOutputUnseen: true,
    startsSubagent: isSubagent({ tool }),
  };
}

function endCall(call: TurnCall, event: Event) {
  const { status, observation, error, raw_output } = event;
  call.input = inputOf(event) ?? call.input;
  // A command that has yet to end has the exit code -1.
  const isError =
    observation?.is_error || (observation?.exit_code ?? 0) > 0 || !!error || status === 'failed';
  const text = observation?.content ?? error ?? JSON.stringify(raw_output);
  // Calls whose arguments can't be read are not known to be the same.
  call.result = call.input === undefined ? {} : { text, isError };
}

/** The turns in a conversation's tail. A prompt counts from when its run begins. */
export function toTurns(events: Event[], timeOf: (event: Event) => number) {
  const starts = runStarts(events);
  const turns: Turn[] = [];
  /** Those that have no result, by the model's ids. */
  const open = new Map<string | undefined, TurnCall>();
  let prompt: string | undefined;

  function beginCall(event: Event, at: number) {
    const [last, call] = [turns.at(-1), toCall(event, at)];
    const calls = (last?.kind === 'reply' && last.calls) || [];
    // A reply's calls are all made before any ends. An ACP agent's may overlap in any way.
    const joins = isAcp(event) ? calls.some(isOpen) : calls.length > 0 && calls.every(isOpen);
    if (joins) calls.push(call);
    else turns.push({ kind: 'reply', id: event.id, at, calls: [call], finish: 'calls' });
    open.set(event.tool_call_id, call);
  }

  for (const event of events) {
    const { id, kind, tool_call_id, llm_message, action } = event;
    const [at, text] = [timeOf(event), llm_message?.content ?? action?.message];
    if (isPrompt(event)) prompt = text;
    else if (starts.includes(event)) turns.push({ kind: 'prompt', id, at, text: prompt });
    else if (kind === 'Condensation') turns.push({ kind: 'compaction', id, at });
    else if (isAnswer(event)) turns.push({ kind: 'reply', id, at, text, finish: 'stop' });
    else if (kind === 'ActionEvent' || (isAcp(event) && !open.has(tool_call_id)))
      beginCall(event, at);
    const call = isResult(event) && open.get(tool_call_id);
    if (call && open.delete(tool_call_id)) endCall(call, event);
  }
  return turns;
}
