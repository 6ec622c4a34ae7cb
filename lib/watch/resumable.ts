import type { Receipt } from '@/lib/model/action';
import { isSameRun } from '@/lib/model/clock';
import type { Fault } from '@/lib/model/fault';
import { findActor } from '@/lib/model/snapshot';
import { hour, minute } from '@/lib/model/time';
import type { ActorView, Resumable } from '@/lib/model/views';
import { keepsComingBack } from './auto-stop';
import type { SessionRecord } from './session-record';

// The life of an offer to Continue: after an early end, or after the stop of a hang or a loop.

const offerLifeMs = 10 * minute;
/** Long enough to be found in the morning. */
const unattendedOfferLifeMs = 12 * hour;

export interface ResumableRecord extends Resumable {
  /** Set after a stop. An early end's offer lasts as long as its `failedRun`. */
  stop?: { runId?: string; wasAutomatic?: boolean; hasEnded?: boolean };
  /** Auto-stop is not to continue it. */
  isSpared?: boolean;
  /** Auto-stop has stopped it in order to continue it. */
  isDue?: boolean;
  countedFrom?: number;
  wasGivenUp?: boolean;
}

export function spare(resumable: ResumableRecord) {
  Object.assign(resumable, { isSpared: true, isDue: false });
}

export function noteStoppedFault(
  record: SessionRecord,
  actorId: string,
  fault: Fault,
  { wasAutomatic = false, carriesOn = false },
) {
  const { runId, wasToldToStop, stopIgnored } = record.clocks[actorId] ?? {};
  const at = Date.now();
  // What the user has tried to stop stays stopped.
  const isSpared = !(wasAutomatic && carriesOn) || wasToldToStop || stopIgnored;
  const isDue = !isSpared && !keepsComingBack(record, fault);
  const stop = { runId, wasAutomatic };
  record.resumable = { id: String(at), actorId, fault, at, stop, isSpared, isDue };
}

/** An offer stands until another run begins. */
export function reviseResumable(record: SessionRecord, actors: ActorView[], now: number) {
  const { resumable, failedRun } = record;
  if (!resumable?.stop) return resumable?.id === failedRun?.endId ? resumable : undefined;
  const { stop } = resumable;
  const actor = findActor({ actors }, resumable.actorId);
  const lifeMs = stop.wasAutomatic ? unattendedOfferLifeMs : offerLifeMs;
  if (!actor || now - resumable.at > lifeMs || !isSameRun(stop.runId, actor.runId))
    return undefined;
  if (actor.phase === 'finished') return undefined;
  if (actor.phase === 'running') return stop.hasEnded ? undefined : resumable;
  stop.hasEnded = true;
  return resumable;
}

/** Whether the server may have the prompt of a Continue that has ended. */
export function mayHaveBeenSent({ steps: [step] }: Receipt) {
  const status = step?.failure?.status ?? 0;
  const wasRefused = step?.failure?.cause === 'refused' || (status >= 400 && status < 500);
  return step !== undefined && !wasRefused;
}
