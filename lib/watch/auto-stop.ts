import type { ActionRequest } from '@/lib/model/action';
import { watchedBetween } from '@/lib/model/clock';
import { type Fault, faultOf, promptAfter } from '@/lib/model/fault';
import { findActor, withSubagents } from '@/lib/model/snapshot';
import { second } from '@/lib/model/time';
import {
  type ActorView,
  continueRequest,
  requestFor,
  type SessionView,
  stopTargetOf,
} from '@/lib/model/views';
import { translate } from '@/lib/platform/i18n';
import type { SessionRecord } from './session-record';

/** Carrying on is given up when a fault has come back this often. */
const mostComebacks = 2;
/** A loop is stopped only while it is seen to go on. */
const freshLoopMs = 30 * second;

export interface AutoStopRules {
  /** Undefined while auto-stop is off. */
  afterS: number | undefined;
  /** Skip or continue, where a plain auto-stop would leave the session at rest. */
  carriesOn: boolean;
  isCapped: boolean;
}

export type Countdown = Pick<
  SessionView,
  'autoStopAt' | 'autoAction' | 'isAutoStopCapped' | 'hasGivenUp'
>;

export const keepsComingBack = ({ faults = [] }: SessionRecord, { key }: Fault) =>
  faults.filter((earlier) => earlier === key).length >= mostComebacks;

interface Due {
  action: NonNullable<Countdown['autoAction']>;
  /** What keeps the countdown's start. */
  timer: { countedFrom?: number };
}

function dueWhileStuck(record: SessionRecord, actors: ActorView[], carriesOn: boolean) {
  const { incident, clocks } = record;
  const target = stopTargetOf({ actors });
  if (!incident || incident.wasActedOn || target?.diagnosis.state !== 'stuck') return undefined;
  // One that blocks its server can't be looked at once more.
  if (clocks[target.id]?.isSpared || target.isBlocking) return undefined;
  if (target.doubt || target.stopWarning?.isLoss) return undefined;
  const { call, reason } = target.diagnosis;
  const fault = faultOf(target.diagnosis);
  // A skip that needs a confirmation would hit other calls too.
  const canSkip = call?.skip && !call.skip.confirm && !incident.wasSkipTried;
  const skips =
    carriesOn && canSkip && reason !== 'stop-ignored' && fault && !keepsComingBack(record, fault);
  return { action: skips ? 'skip' : 'stop', timer: incident } satisfies Due;
}

/** Whether Continue may go out with nobody there to read it. */
function mayContinue({ resumable, hold }: SessionRecord, actors: ActorView[]) {
  const actor = findActor({ actors }, resumable?.actorId);
  if (!resumable || resumable.isSpared || hold || !actor || actor.phase === 'running') return false;
  if (actor.cannotContinue) return false;
  const { earlyEnd, question } = actor.diagnosis;
  // An unknown end may be somebody's stop.
  const isFinal =
    earlyEnd?.kind === 'unknown' || (earlyEnd?.kind === 'refused' && !earlyEnd.mayPass);
  return !isFinal && !question;
}

/** Whether a run that has ended is about to be continued, so that its end is no end. */
export function willContinue(record: SessionRecord, actors: ActorView[], rules: AutoStopRules) {
  const { resumable } = record;
  if (!resumable || resumable.isDue) return Boolean(resumable);
  const isOn = rules.afterS !== undefined && rules.carriesOn && !rules.isCapped;
  return isOn && mayContinue(record, actors) && !keepsComingBack(record, resumable.fault);
}

/** Starts or ends a session's countdown, and says how it stands. */
export function countDown(
  record: SessionRecord,
  actors: ActorView[],
  rules: AutoStopRules,
  now: number,
): Countdown {
  const { afterS } = rules;
  const isLastStop = rules.isCapped && record.wasCarriedOn && record.incident !== undefined;
  const [carriesOn, isCapped] = isLastStop ? [false, false] : [rules.carriesOn, rules.isCapped];
  const { incident, resumable, journal, blind, failure } = record;
  const isOn = afterS !== undefined && !journal;
  const wouldContinue = isOn && carriesOn && resumable && mayContinue(record, actors);
  const hasGivenUp = wouldContinue && !resumable.isDue && keepsComingBack(record, resumable.fault);
  // The stop that it follows has had its countdown, and its place under the cap.
  if (wouldContinue && resumable.isDue) {
    return failure ? {} : { autoStopAt: resumable.at, autoAction: 'continue' };
  }
  const next: Due | undefined =
    (isOn ? dueWhileStuck(record, actors, carriesOn) : undefined) ??
    (wouldContinue && !hasGivenUp ? { action: 'continue', timer: resumable } : undefined);

  // So that switching auto-stop on gives the whole countdown, however old the incident is.
  for (const timer of [incident, resumable]) {
    if (timer && (isCapped || timer !== next?.timer)) timer.countedFrom = undefined;
  }
  if (!next || afterS === undefined) return hasGivenUp ? { hasGivenUp } : {};
  if (isCapped) return { isAutoStopCapped: true };
  next.timer.countedFrom ??= now;
  if (failure) return {};
  const autoStopAt = now + afterS * second - watchedBetween(next.timer.countedFrom, now, blind);
  return { autoStopAt, autoAction: next.action };
}

/** What auto-stop is to do, given an inspection that began at `inspectedAt`. */
export function autoRequest(session: SessionView, inspectedAt: number): ActionRequest | undefined {
  const { autoStopAt = Number.POSITIVE_INFINITY, autoAction, resumable } = session;
  if (!autoAction || autoStopAt > inspectedAt) return undefined;
  if (autoAction === 'continue') {
    return (
      resumable && continueRequest(session, resumable, translate(promptAfter(resumable.fault)))
    );
  }
  const actor = stopTargetOf(session);
  if (!actor) return undefined;
  const { reason, loopedAt = 0, call } = actor.diagnosis;
  const isObserved = withSubagents(actor).every(
    ({ progress }) => (progress.observedAt ?? inspectedAt) >= inspectedAt,
  );
  const isProven =
    reason === 'repeating'
      ? inspectedAt - loopedAt < freshLoopMs
      : isObserved || reason === 'stop-ignored';
  const callId = autoAction === 'skip' ? call?.id : undefined;
  return isProven ? { ...requestFor(autoAction, session, actor), callId } : undefined;
}
