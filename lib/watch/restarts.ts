import { isSameRun } from '@/lib/model/clock';
import { type Actor, findActor, type Session } from '@/lib/model/snapshot';
import { hour, minute, second } from '@/lib/model/time';
import type { SessionRecord } from './session-record';

// Tells a run that began by itself just after a stop from one that the user began.

const restartWindowMs = 15 * second;
const refusalShownMs = 10 * minute;
const holdLifeMs = 12 * hour;
/** Each restart may cost a request to the model, so the tug of war is not left to go on all night. */
const mostHeldStops = 20;

/** An actor's last stop, the app's or ours. It is kept until the next run begins. */
export interface Stop {
  actorId: string;
  runId?: string;
  at: number;
  /** When the run was first seen to be over. */
  endedAt?: number;
  /** The next run may be the user's: a prompt was sent or queued, or might have been missed. */
  mayBePrompted?: boolean;
}

/** It may be a while before a run is seen, so it is watched for that much longer. */
export const awaitsRestart = ({ stop, hold, restart }: SessionRecord, now: number) =>
  hold !== undefined ||
  restart !== undefined ||
  (stop !== undefined &&
    !stop.mayBePrompted &&
    now - (stop.endedAt ?? stop.at) < 2 * restartWindowMs);

export function notePrompt(record: SessionRecord, at: number) {
  record.promptedAt = at;
  if (record.stop) record.stop.mayBePrompted = true;
  record.hold = record.restart = record.faults = record.lastRuns = record.wasCarriedOn = undefined;
  if (record.resumable?.stop) record.resumable = undefined;
  else if (record.resumable) record.resumable.isSpared = true;
}

function onNextRun(record: SessionRecord, stop: Stop, actor: Actor, now: number) {
  record.stop = undefined;
  if (stop.mayBePrompted || actor.wasPrompted || record.isPromptUnseen) {
    record.hold = record.restart = undefined;
    return false;
  }
  const isSoon = (actor.startedAt ?? now) - (stop.endedAt ?? now) <= restartWindowMs;
  if (record.hold && record.hold.stops < mostHeldStops) {
    record.isHoldBroken = true;
    return false;
  }
  const isRestart = record.hold !== undefined || isSoon;
  record.hold = undefined;
  record.restart = isRestart ? { actorId: actor.id, at: now } : undefined;
  return isRestart;
}

/** Takes a good snapshot. Returns whether a run has just started again by itself. */
export function followRestarts(record: SessionRecord, session: Session, now: number) {
  const { stop, hold, restart } = record;
  if (hold && now - hold.at > holdLifeMs) record.hold = undefined;
  if (restart) {
    const runs = findActor(session, restart.actorId)?.phase === 'running';
    const isOver = restart.wasRefused ? runs || now - restart.at > refusalShownMs : !runs;
    if (isOver) record.restart = undefined;
  }

  const actor = findActor(session, stop?.actorId);
  if (!stop || !actor) return false;
  if (actor.phase !== 'running') {
    stop.endedAt ??= now;
    const { restartRefusedAt: at } = actor;
    if (at === undefined || at === record.refusedAt) return false;
    record.refusedAt = at;
    if (!record.hold) record.restart = { actorId: actor.id, at: now, wasRefused: true };
    return false;
  }
  // A slow response may still show the run that was stopped.
  const isNext =
    !isSameRun(stop.runId, actor.runId) ||
    (stop.endedAt !== undefined && (actor.runId === undefined || actor.runId !== stop.runId));
  return isNext && !record.journal && onNextRun(record, stop, actor, now);
}
