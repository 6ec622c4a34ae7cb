import { type DiagnoseOptions, diagnose } from '@/lib/model/diagnose';
import { findActor, type Session } from '@/lib/model/snapshot';
import { type SessionView, worstActor } from '@/lib/model/views';
import { type AutoStopRules, countDown, willContinue } from './auto-stop';
import { reviseResumable } from './resumable';
import { recordTransitions, type SessionEventKind, type SessionRecord } from './session-record';

export interface Rules extends AutoStopRules, Pick<DiagnoseOptions, 'thresholdsFor'> {
  canContinue: boolean;
}

/** Makes a session's view from its record, and says what is new in it. */
export function judge(record: SessionRecord, snapshot: Session, rules: Rules, now: number) {
  const { clocks, blind, failure, seenAt = 0, inspectedAt = 0, failedRun } = record;
  const options = { now, seenAt, inspectedAt, blind, thresholdsFor: rules.thresholdsFor };
  const actors = snapshot.actors.map((actor) => ({
    ...actor,
    // A new worker's first snapshot may lack it, and a stop must still name the run.
    runId: actor.runId ?? clocks[actor.id]?.runId,
    diagnosis: diagnose(actor, {
      ...options,
      clock: clocks[actor.id],
      hasEndedEarly: failedRun?.actorId === actor.id && failedRun.endId !== undefined,
    }),
  }));
  record.resumable = reviseResumable(record, actors, now);
  const carriesOn = rules.carriesOn && rules.canContinue;
  const goesOn = willContinue(record, actors, { ...rules, carriesOn });
  const events: SessionEventKind[] = failure ? [] : recordTransitions(record, actors, goesOn, now);

  const wasCounting = (record.incident ?? record.resumable)?.countedFrom !== undefined;
  const countdown = countDown(record, actors, { ...rules, carriesOn }, now);
  if (wasCounting && countdown.isAutoStopCapped) events.push('auto-stop-capped');

  const { timeline, journal, receipt, following, followedEnd, restart, hold, resumable } = record;
  if (countdown.hasGivenUp && resumable && !resumable.wasGivenUp) {
    resumable.wasGivenUp = true;
    events.push('gave-up');
  }
  const isOffered =
    rules.canContinue &&
    resumable &&
    !(resumable.actorId in clocks) &&
    !findActor(snapshot, resumable.actorId)?.cannotContinue;
  const worst = worstActor({ actors }).diagnosis.state;
  const view: SessionView = {
    ...snapshot,
    ...{ timeline, journal, receipt, following, followedEnd, failedRun, restart, hold },
    ...countdown,
    resumable: isOffered ? resumable : undefined,
    state: journal ? 'stopping' : failure ? 'offline' : worst,
    actors,
    failure,
  };
  return { view, events };
}
