import type { EarlyEnd } from '@/lib/model/snapshot';
import { second } from '@/lib/model/time';
import { waitTool } from './limits';
import type { AssistantRow, CallRow, FlowRecord, LocalTime } from './rows';

// A run that dies leaves no error. It looks just like one that was stopped between two calls.

/** Any other row is of a turn that was to go on. */
const lastWords = ['answer', 'report', 'ask', 'done'];
/** A run comes to rest within this time of its call being cancelled. */
const unwindMs = 10 * second;

function unfinishedTask({ flow, tasks, prompts }: FlowRecord) {
  const task = tasks.at(-1);
  const isUnfinished = task?.status === 'waiting' || task?.status === 'created';
  return flow.status === 'waiting' && isUnfinished && prompts[0]?.type !== 'ask' ? task : undefined;
}

/** The last log row of an assistant's turn that came to no last word. */
function unfinishedTurn({ id, updatedAt }: AssistantRow, { endLogs }: FlowRecord) {
  const log = endLogs?.find(({ assistant_id }) => assistant_id === id);
  // An input is logged a moment before its assistant runs.
  return log && !lastWords.includes(log.type) && log.created_at <= updatedAt ? log : undefined;
}

/** The flow, for its automation, and each assistant whose last run has ended unfinished. */
export const unfinishedRuns = (record: FlowRecord) => [
  ...(unfinishedTask(record) ? [record.flow] : []),
  ...record.assistants.filter((assistant) => unfinishedTurn(assistant, record)),
];

/** The server's own words. A command's output could hold the like, but doesn't begin so. */
const cancelled =
  /^(failed to execute handler: (wait cancelled|.*context canceled)|terminal tool .* \(context canceled\))/;

/** Only a stop cancels a call. */
const wasCancelledAt = (restedAt: number) => (call: CallRow) =>
  cancelled.test(call.result) && Math.abs(restedAt - call.updated_at) < unwindMs;

export function automationEnd(record: FlowRecord, local: LocalTime): EarlyEnd | undefined {
  const { flow, prompts, endCalls = [] } = record;
  const task = unfinishedTask(record);
  const calls = endCalls.filter(({ task_id }) => task_id === task?.id);
  if (!task || calls.some(wasCancelledAt(flow.updatedAt))) return undefined;
  return { kind: 'unknown', id: `${task.id} ${prompts[0]?.id}`, at: local(flow.updatedAt) };
}

export function assistantEnd(
  assistant: AssistantRow,
  record: FlowRecord,
  local: LocalTime,
): EarlyEnd | undefined {
  const { updatedAt } = assistant;
  const log = unfinishedTurn(assistant, record);
  if (!log) return undefined;
  const calls = (record.endCalls ?? []).filter(
    ({ task_id, created_at }) => task_id === undefined && created_at <= updatedAt,
  );
  // v2.1.0 fails to record a cancellation: the row stays `running` after its turn is over.
  const isLeftWait = ({ name, status, created_at }: CallRow) =>
    name === waitTool && status === 'running' && created_at >= log.created_at;
  if (calls.some(wasCancelledAt(updatedAt)) || calls.some(isLeftWait)) return undefined;
  return { kind: 'unknown', id: String(log.created_at), at: local(updatedAt) };
}
