import type { EarlyEnd } from '@/lib/model/snapshot';
import { second } from '@/lib/model/time';
import type { AssistantRow, FlowRecord, LocalTime } from './rows';
import { reportWait } from './waits';

// A run that dies leaves no error: it looks just like one that was stopped.

/** Any other row is of a turn that was to go on. */
const lastWords = ['answer', 'report', 'ask', 'done'];

export function automationEnd(record: FlowRecord, local: LocalTime): EarlyEnd | undefined {
  const { flow, tasks, prompts } = record;
  const task = tasks.at(-1);
  const isUnfinished = task?.status === 'waiting' || task?.status === 'created';
  if (!task || !isUnfinished || prompts[0]?.type === 'ask') return undefined;
  return { kind: 'unknown', id: `${task.id} ${prompts[0]?.id}`, at: local(flow.updatedAt) };
}

export function assistantEnd(
  { id, updatedAt }: AssistantRow,
  record: FlowRecord,
  local: LocalTime,
): EarlyEnd | undefined {
  const log = record.endLogs?.find(({ assistant_id }) => assistant_id === id);
  // An input is logged a moment before its assistant runs.
  if (!log || lastWords.includes(log.type) || log.created_at > updatedAt) return undefined;
  // Only a stop cancels a wait.
  const wait = reportWait(record, local);
  if (wait?.outcome === 'cancelled' && Math.abs(wait.endedAt - local(updatedAt)) < 2 * second) {
    return undefined;
  }
  return { kind: 'unknown', id: String(log.created_at), at: local(updatedAt) };
}
