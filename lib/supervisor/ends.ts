import { earlyEndLifeMs } from '@/lib/model/early-end';
import { faultOfEnd } from '@/lib/model/fault';
import type { EarlyEnd } from '@/lib/model/snapshot';
import { hour, minute, second } from '@/lib/model/time';
import type { Reading } from './runs';
import {
  type ActorState,
  type ContinueOffer,
  type EndedRun,
  type RunningRun,
  withIntent,
} from './state';
import { waitAfter } from './waits';

// Decides which ends of runs are news, and which are offered a Continue.

/** An app may record how a run ended a moment after it reports the end. */
export const settlingMs = 3 * second;
/** An end that was found later than this is listed, but not announced. */
const announcedMs = minute;
const offerLifeMs = 10 * minute;
/** Long enough to be found in the morning. */
const unattendedOfferLifeMs = 12 * hour;

export const isNews = ({ end }: EndedRun) => end !== 'plain' && end !== 'stopped';

/** It ended by itself, with nothing wrong, and not before Unstick knew of it. */
export const hasFinished = ({ end, earlyEndId, noticed, origin }: EndedRun) =>
  end === 'plain' && earlyEndId === undefined && (noticed !== 'found' || origin === 'user');

const wasStopped = ({ end }: EndedRun) => end === 'stopped' || end === 'over-budget';

function offerAfterStop({ id, stop }: RunningRun, reading: Reading): ContinueOffer | undefined {
  const { canContinue, promptedAt, now } = reading;
  if (!stop?.fault || !canContinue || promptedAt > stop.at) return undefined;
  const isAttended = stop.by === 'user' || stop.by === 'app';
  const until = now + (isAttended ? offerLifeMs : unattendedOfferLifeMs);
  return { id: id ?? String(now), fault: stop.fault, until };
}

export function endRun(run: RunningRun, reading: Reading): EndedRun {
  const { actor, before, hasGap, isActedOn, now } = reading;
  const { keepWaiting: _keepWaiting, restart: _restart, ...kept } = run;
  // Some apps record a run that was stopped, or whose call was skipped, as failed.
  const hasAnswered = actor.lastWords !== undefined && !actor.wasStopped;
  const isStop = run.stop !== undefined || (isActedOn && !hasAnswered);
  const stoppedAs = run.stop?.by === 'budget' ? 'over-budget' : 'stopped';
  return {
    ...kept,
    id: actor.runId ?? run.id,
    phase: 'ended',
    at: now,
    end: isStop ? stoppedAs : actor.phase === 'failed' ? 'failed' : 'plain',
    noticed: hasGap ? 'late' : 'live',
    wasWaiting: (before?.wait?.until ?? 0) > now,
    offer: offerAfterStop(run, reading),
  };
}

/** A later run may have come and gone between two readings, in an app that gives no id for it. */
export function showsLaterEnd(run: EndedRun, { actor: { earlyEnd }, promptedAt, now }: Reading) {
  if (!earlyEnd || earlyEnd.id === run.earlyEndId) return false;
  const at = earlyEnd.at ?? now;
  const followsPrompt = run.at < promptedAt && promptedAt < at;
  return run.earlyEndId !== undefined || followsPrompt || at > run.at + settlingMs;
}

/** Ends the news of an end, and its offer, for good. */
export function closeEnd(state: ActorState, run: EndedRun, now: number): ActorState {
  const { earlyEndId: id } = run;
  const end = wasStopped(run) ? 'stopped' : 'plain';
  return {
    ...(id === undefined ? state : withIntent(state, { closedEnd: { id, at: now } })),
    run: { ...run, end, offer: undefined, wasAnnounced: true },
  };
}

function asEarly(run: EndedRun, earlyEnd: EarlyEnd, reading: Reading): EndedRun {
  const { id, kind, at, refusal } = earlyEnd;
  const { now, canContinue } = reading;
  // Without an outage, such a transcript may be another program's, or one that a tool has ended.
  const isCredible =
    kind === 'restart' ? run.noticed === 'late' : run.noticed !== 'found' || at !== undefined;
  const endedAt = kind === 'restart' ? now : Math.min(at ?? now, now);
  if (!isCredible || now - endedAt > earlyEndLifeMs) return { ...run, earlyEndId: id };

  const isOld = run.noticed === 'found' && now - endedAt >= announcedMs;
  // Some apps date a refusal by its run's start, and a wait that counted from there would be short.
  const wait = refusal && waitAfter(refusal, run.noticed === 'live' ? now : endedAt, run.retry);
  const offer = {
    id,
    wait,
    fault: faultOfEnd(earlyEnd),
    until: (wait && !wait.isTooLong ? wait.until : endedAt) + earlyEndLifeMs,
    isForUserOnly: isOld || run.wasWaiting,
  };
  return {
    ...run,
    at: endedAt,
    end: 'early',
    earlyEndId: id,
    offer: canContinue ? offer : undefined,
    wasAnnounced: run.wasAnnounced || isOld,
  };
}

function reviseOffer({ offer, stop }: EndedRun, { actor, hasLongGap, now }: Reading) {
  if (!offer || actor.phase === 'finished') return undefined;
  // With no id, a turn that came and went while nobody watched would leave no sign.
  const mayBeOutdated = stop && hasLongGap && !actor.runId && now - stop.at > minute;
  return mayBeOutdated ? { ...offer, isForUserOnly: true } : offer;
}

/** Keeps an ended run in step with what the app says of its end. */
export function judgeEnd(state: ActorState, ended: EndedRun, reading: Reading): ActorState {
  const { actor, now } = reading;
  const { earlyEnd } = actor;
  const run = { ...ended, offer: reviseOffer(ended, reading) };

  if (earlyEnd && earlyEnd.id !== run.earlyEndId) {
    const { id } = earlyEnd;
    if (id === state.intent.closedEnd?.id) return { ...state, run: { ...run, earlyEndId: id } };
    if (!wasStopped(run) && run.wish !== 'stop') {
      return { ...state, run: asEarly(run, earlyEnd, reading) };
    }
    const closed = withIntent(state, { closedEnd: { id, at: now } });
    const end = wasStopped(run) ? run.end : 'stopped';
    return { ...closed, run: { ...run, end, earlyEndId: id } };
  }

  const stands = run.end === 'early' ? earlyEnd !== undefined : actor.phase === 'failed';
  if (!isNews(run) || wasStopped(run) || stands) return { ...state, run };
  // It is judged anew if it comes back, as it does after a transcript that could not be read.
  return { ...state, run: { ...run, end: 'plain', earlyEndId: undefined, offer: undefined } };
}
