import { second } from '@/lib/model/time';
import { isDelegation } from './limits';
import { type AssistantRow, argsOf, type CallRow, type FlowRecord, isBusy } from './rows';

// PentAGI never cleans up a row that says `running`, so one counts only while its owner is still
// in the run that opened it. Calls of one run follow each other: the newest is the one that matters.

/** A call's message is logged just before its row is written. */
const logLeadMs = second;

export const isAutomations = (call: CallRow) => call.task_id !== undefined;

/** Rows name no assistant, so it may be any's. */
export const isAssistants = (call: CallRow) => !isAutomations(call);

/** The call that the automation is in. */
export function automationCall({ flow, tasks, openCalls }: FlowRecord) {
  if (flow.status !== 'running') return undefined;
  return openCalls?.find((call) => {
    const task = tasks.find(({ id }) => id === call.task_id);
    if (call.subtask_id === undefined) {
      return task && task === tasks.at(-1) && isBusy(task) && task.updatedAt <= call.created_at;
    }
    const subtask = task?.subtasks.find(({ id }) => id === call.subtask_id);
    return subtask?.status === 'running' && subtask.updatedAt <= call.created_at;
  });
}

/** Rows name no assistant, but the call's message is in its assistant's log. */
function authorsOf(call: CallRow, { assistants, assistantLogs }: FlowRecord) {
  const message = argsOf(call)?.message;
  const logs = assistantLogs.filter(
    (log) => log.message === message && log.created_at <= call.created_at,
  );
  const justBefore = logs.filter((log) => call.created_at - log.created_at < logLeadMs);
  const evidence = justBefore.length > 0 ? justBefore : logs;
  if (evidence.length === 0) return assistants;
  return assistants.filter(({ id }) => evidence.some((log) => log.assistant_id === id));
}

function isStillIn(call: CallRow, assistant: AssistantRow, { assistantLogs }: FlowRecord) {
  const hasMovedOn = assistantLogs.some(
    (log) => log.assistant_id === assistant.id && log.created_at > call.created_at,
  );
  const isSameTurn = assistant.status === 'running' && assistant.updatedAt <= call.created_at;
  return isSameTurn && (isDelegation(call.name) || !hasMovedOn);
}

/** The assistants that may be in a call. None means that the row was left behind. */
export const possibleOwners = (call: CallRow, record: FlowRecord) =>
  authorsOf(call, record).filter((assistant) => isStillIn(call, assistant, record));

/** The call that each assistant is in. One whose owner is not known goes to all who may own it. */
export function callsByAssistant(record: FlowRecord) {
  const owned = new Map<number, { call: CallRow; isSure: boolean }>();
  for (const call of record.openCalls ?? []) {
    if (isAutomations(call)) continue;
    const owners = possibleOwners(call, record);
    const isSure = owners.length === 1;
    for (const { id } of owners) {
      const known = owned.get(id);
      const isBetter = !known || (isSure && !known.isSure && !isDelegation(call.name));
      if (isBetter) owned.set(id, { call, isSure });
    }
  }
  return owned;
}
