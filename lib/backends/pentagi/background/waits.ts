import { clip } from '@/lib/model/message';
import type { WaitOutcome, WaitReport } from '../details';
import { waitMs } from './limits';
import { possibleOwners } from './ownership';
import type { CallRow, FlowRecord, LocalTime } from './rows';

const failurePrefix = 'failed to execute handler: ';
const outcomes: [start: string, WaitOutcome][] = [
  ['The automation task has completed', 'run-ended'],
  ['The automation task is still running', 'timed-out'],
  ['The automation is not currently running', 'nothing-running'],
  ['The automation has not been created yet', 'no-tasks'],
  [`${failurePrefix}wait cancelled`, 'cancelled'],
];

function outcomeOf(call: CallRow): WaitOutcome {
  // v2.1.0 fails to record a cancellation: the row stays `running` after its turn is over.
  if (call.status === 'running') return 'cancelled';
  const known = outcomes.find(([start]) => call.result.startsWith(start));
  return known?.[1] ?? (call.status === 'failed' ? 'failed' : 'other');
}

/** How the flow's latest `wait_flow_completion` ended, if it has. */
export function reportWait(record: FlowRecord, local: LocalTime): WaitReport | undefined {
  const { waits: [call] = [], tasks, assistants } = record;
  const isInFlight = call?.status === 'running' && possibleOwners(call, record).length > 0;
  if (!call || isInFlight) return undefined;
  // With no time of its own, a cancellation is dated by the assistant that went idle next.
  const changes = assistants.map(({ updatedAt }) => updatedAt).filter((at) => at > call.created_at);
  const isUndated = call.status === 'running' && changes.length > 0;
  return {
    id: call.id,
    outcome: outcomeOf(call),
    limitMs: waitMs(call),
    endedAt: local(isUndated ? Math.min(...changes) : call.updated_at),
    taskId: tasks.findLast(
      ({ createdAt }) => createdAt !== undefined && createdAt <= call.created_at,
    )?.id,
    result: clip(call.result.replace(failurePrefix, ''), 300),
  };
}
