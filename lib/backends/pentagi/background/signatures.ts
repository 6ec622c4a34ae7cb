import { earlyEndLifeMs } from '@/lib/model/early-end';
import { second } from '@/lib/model/time';
import { unfinishedRuns } from './early-ends';
import { isDelegation } from './limits';
import { automationCall, callsByAssistant } from './ownership';
import { type CallRow, type FlowRecord, isBusy, isRunning } from './rows';

// What shows that more of a flow has to be read. Logs grow with no change to any row that is
// polled, so for a flow that runs they also expire.

const logsMs = 30 * second;
/** Under one poll, so that the pill never says "quiet" beside a run that moves. */
const watchedLogsMs = 5 * second;

export const runs = ({ flow, assistants }: FlowRecord) => [flow, ...assistants].some(isRunning);

/** With no call open, or only a delegation, no open row dates an actor's progress. */
const isBetweenCalls = (call: CallRow | undefined) => !call || isDelegation(call.name);

export function assistantsBetweenCalls(record: FlowRecord) {
  const owned = callsByAssistant(record);
  return record.assistants.filter((it) => isRunning(it) && isBetweenCalls(owned.get(it.id)?.call));
}

function ofLogs(record: FlowRecord, lifeMs = logsMs) {
  const { flow, assistants, openCalls } = record;
  return [
    [flow, ...assistants].map(({ updatedAt }) => updatedAt),
    openCalls?.map(({ id }) => id),
    runs(record) && Math.floor(Date.now() / lifeMs),
  ];
}

const assistantCalls = ({ openCalls = [] }: FlowRecord) =>
  openCalls.filter((call) => call.task_id === undefined);

export const latelyAtRest = ({ assistants }: FlowRecord) =>
  assistants.filter((it) => it.status === 'waiting' && Date.now() - it.updatedAt < earlyEndLifeMs);

export const signatures = {
  asks: ({ flow }) => flow.status === 'waiting' && [flow.updatedAt],
  tasks: ({ flow, isShown, openCalls }) =>
    (isShown || flow.status !== 'finished') && [
      flow.updatedAt,
      isShown,
      openCalls?.[0]?.subtask_id,
    ],
  question({ flow, tasks }) {
    const task = tasks.at(-1);
    return flow.status === 'waiting' && task?.status === 'waiting' && [task.id, task.updatedAt];
  },
  input({ flow, tasks }) {
    const task = tasks.at(-1);
    return isRunning(flow) && task && isBusy(task) && [task.id, task.updatedAt];
  },
  assistantLogs: (record) =>
    record.assistants.length > 1 && assistantCalls(record).length > 0 && ofLogs(record),
  activity(record) {
    const isNeeded =
      assistantsBetweenCalls(record).length > 0 ||
      (isRunning(record.flow) && isBetweenCalls(automationCall(record)));
    return isNeeded && ofLogs(record, record.isShown ? watchedLogsMs : logsMs);
  },
  recentCalls(record) {
    const { flow, assistants, openCalls, isShown } = record;
    const owned = callsByAssistant(record);
    const calls = [
      ...(isRunning(flow) ? [automationCall(record)] : []),
      ...assistants.filter(isRunning).map(({ id }) => owned.get(id)?.call),
    ];
    // No other call of an actor can end while it is in one.
    const times = calls.map((call) =>
      call && !isBetweenCalls(call) ? call.created_at : Date.now(),
    );
    return openCalls && [Math.floor(Math.max(...times) / (isShown ? logsMs / 2 : logsMs))];
  },
  usage: ({ loops }) => loops && [Math.floor(Date.now() / logsMs)],
  endLogs(record) {
    const changes = latelyAtRest(record).map(({ id, updatedAt }) => [id, updatedAt]);
    return changes.length > 0 && changes;
  },
  endCalls(record) {
    const times = unfinishedRuns(record).map(({ updatedAt }) => updatedAt);
    return times.some((at) => Date.now() - at < earlyEndLifeMs) && times;
  },
  messages: (record) => record.isShown && record.tasks.length > 0 && ofLogs(record),
  lastWait: (record) =>
    record.isShown &&
    record.assistants.length > 0 && [
      record.assistants.map(({ updatedAt }) => updatedAt),
      assistantCalls(record).map(({ id }) => id),
    ],
} satisfies Record<string, (record: FlowRecord) => unknown>;
