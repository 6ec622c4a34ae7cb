import { watchedBetween } from '@/lib/model/clock';
import { withSubagents } from '@/lib/model/snapshot';
import { second } from '@/lib/model/time';
import { type ActorView, type SessionView, stopTargetOf } from '@/lib/model/views';
import type { SessionRecord } from './session-record';

export interface AutoStopRules {
  /** Undefined while auto-stop is off. */
  afterS: number | undefined;
  isCapped: boolean;
}

export type Countdown = Pick<SessionView, 'autoStopAt' | 'isAutoStopCapped'>;

/** Starts or ends a session's countdown, and says how it stands. */
export function countDown(
  record: SessionRecord,
  actors: ActorView[],
  { afterS, isCapped }: AutoStopRules,
  now: number,
): Countdown {
  const { incident, journal, clocks, blind } = record;
  if (!incident) return {};
  const target = stopTargetOf({ actors });
  const isLeftAlone = incident.wasActedOn || journal || (target && clocks[target.id]?.isSpared);
  const applies = afterS !== undefined && target?.diagnosis.state === 'stuck' && !isLeftAlone;
  if (!applies || isCapped) {
    // So that switching auto-stop on gives the whole countdown, however old the incident is.
    incident.countedFrom = undefined;
    return applies ? { isAutoStopCapped: true } : {};
  }
  incident.countedFrom ??= now;
  if (record.failure) return {};
  return { autoStopAt: now + afterS * second - watchedBetween(incident.countedFrom, now, blind) };
}

/** Whom auto-stop is to stop, given an inspection that began at `inspectedAt`. */
export function autoStopTarget(session: SessionView, inspectedAt: number) {
  const actor = stopTargetOf(session);
  if (!actor || session.autoStopAt === undefined || session.autoStopAt > inspectedAt) return;
  const isObserved = withSubagents(actor).every(
    ({ progress }) => (progress.observedAt ?? inspectedAt) >= inspectedAt,
  );
  return isObserved || actor.diagnosis.reason === 'stop-ignored' ? actor : undefined;
}
