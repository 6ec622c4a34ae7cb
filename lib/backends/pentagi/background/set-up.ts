import { minute, second } from '@/lib/model/time';
import type { FlowRecord, LocalTime } from './rows';

/** Once its container runs, a flow leaves `created` at once. */
const lastStepMs = 15 * second;
/** A first pull of the image has no limit; past this, a failed set-up is likelier. */
export const longestSetUpMs = 30 * minute;

export const hasContainer = ({ flow }: FlowRecord) => flow.terminals.some((t) => t.connected);

/** Tells a flow that will stay `created` from one that is being set up. */
export function hasNeverStarted(record: FlowRecord, local: LocalTime) {
  if (record.flow.status !== 'created') return false;
  const unchangedMs = Date.now() - local(record.flow.updatedAt);
  if (hasContainer(record)) return unchangedMs > lastStepMs;
  // The server sets up one flow at a time, so a later flow means that this set-up is over.
  return record.isOvertaken || unchangedMs > longestSetUpMs;
}

export const isSettingUp = (record: FlowRecord, local: LocalTime) =>
  record.flow.status === 'created' && !hasNeverStarted(record, local);
