import { isSameRun } from '@/lib/model/clock';
import type { Actor } from '@/lib/model/snapshot';
import { second } from '@/lib/model/time';
import { endRun, judgeEnd, showsLaterEnd } from './ends';
import type { Context, Read } from './events';
import { mostKeptStops } from './policies/keep-stopped';
import {
  type ActorState,
  type Attempt,
  beginsTask,
  type EndedRun,
  type Intent,
  leaveAlone,
  type Run,
  type RunningRun,
  retryOf,
  startingMs,
  withIntent,
  withWish,
} from './state';
import { applyAppStop, checkStop } from './stops';
import { followTask } from './tasks';

// Follows an actor from run to run. This alone decides whether a snapshot shows the same run.

/** A run that begins this soon after a stop is undoing that stop. */
export const restartWindowMs = 15 * second;
/** Two browsers may see one end this far apart, by their polls and their clocks. */
const browsersDifferMs = 15 * second;

/** One good snapshot of an actor, and what was known just before it. */
export interface Reading extends Context {
  actor: Actor;
  before?: Actor;
  seenAt: number;
  read?: Read;
  /** The server was out of reach, or unwatched, since the last snapshot. */
  hasGap: boolean;
  /** That lasted long enough for the user to have sent a prompt that nobody saw. */
  hasLongGap: boolean;
  promptedAt: number;
  /** When a policy was going to continue it. */
  continuesAt?: number;
  /** An action of ours is under way on this actor. */
  isActedOn: boolean;
}

/** A stop that found its run over, and so was never sent, was not undone by the next run. */
function sentStop({ number, stop }: Run, { attempts }: Intent) {
  const wasSent = attempts.some((it) => it.run === number && it.action === 'stop' && it.wasSent);
  return wasSent || stop?.check || stop?.by === 'app' ? stop : undefined;
}

function originAfter({ run, intent }: ActorState, reading: Reading): Run['origin'] {
  const { actor, promptedAt, continuesAt, now } = reading;
  if (!run) return actor.wasPrompted ? 'user' : 'unknown';
  const stop = sentStop(run, intent);
  // The app's own Stop goes on to a queued prompt. Ours hands that back, if it gets there in time.
  const isHandedBack = stop && stop.by !== 'app' && run.phase === 'ended';
  if (promptedAt > (isHandedBack ? stop.at : run.since)) return 'user';
  if (continuesAt !== undefined && !reading.hasLongGap) {
    // Most likely another browser's Carry on was first.
    return now >= continuesAt - browsersDifferMs ? 'continue' : 'unclear';
  }
  if (actor.wasPrompted) return 'user';

  const endedAt = run.phase === 'ended' ? run.at : now;
  const isSoon = (actor.startedAt ?? now) - endedAt <= restartWindowMs;
  // A slow response may still show the run that was stopped.
  const isStale = actor.runId !== undefined && actor.runId === run.id;
  const undoesStop = intent.keepStopped || (stop && isSoon);
  return undoesStop && reading.seesPrompts && !reading.hasLongGap && !isStale
    ? 'itself'
    : 'unknown';
}

const follows = (before: Run | undefined, run: Run) => run.number !== before?.number;

const mayBeContinue = (origin: Run['origin']) => origin === 'continue' || origin === 'unclear';

/** A prompt whose run has yet to start looks like one that a restart has cut off. */
const mayBeStarting = ({ earlyEnd }: Actor, now: number) =>
  earlyEnd?.kind === 'restart' && now - (earlyEnd.at ?? 0) < startingMs;

function nextRun(state: ActorState, reading: Reading) {
  const { run } = state;
  const { actor, before, now } = reading;
  const seen = { id: actor.runId, since: now };
  if (run?.phase === 'expected' && isSameRun(run.id, actor.runId)) {
    const { number, origin, wish, retry } = run;
    return { ...seen, number, origin, wish, retry };
  }
  const number = (run?.number ?? 0) + 1;
  // Some apps resume a run under its old id.
  const resumed = run?.id !== undefined && run.id === actor.runId ? run : undefined;
  const { wish } = resumed ?? {};
  // It was first seen before it had started, and its origin was judged then.
  if (resumed?.phase === 'ended' && !resumed.offer && before && mayBeStarting(before, now)) {
    return { ...seen, number, origin: resumed.origin, wish, retry: resumed.retry };
  }
  const origin = originAfter(state, reading);
  const retry = mayBeContinue(origin) && run?.phase === 'ended' ? retryOf(run) : undefined;
  return { ...seen, number, origin, wish, retry };
}

function whileRunning(state: ActorState, reading: Reading): RunningRun {
  const { run } = state;
  const { actor, hasLongGap } = reading;
  const beganAfterStop =
    run?.id === undefined && (actor.startedAt ?? 0) > (run?.stop?.at ?? Number.POSITIVE_INFINITY);
  if (run?.phase !== 'running' || !isSameRun(run.id, actor.runId) || beganAfterStop) {
    return { ...nextRun(state, reading), phase: 'running' };
  }
  // Where no two ids prove it the same run, the user's wishes hold, but no Stop counts as ignored.
  const isInDoubt =
    run.id === undefined ? actor.runId !== undefined || hasLongGap : hasLongGap && !actor.runId;
  const stop =
    run.stop && isInDoubt ? { ...run.stop, check: undefined, wasIgnored: false } : run.stop;
  return { ...run, id: actor.runId ?? run.id, stop };
}

/** Undefined for an actor that has done nothing of note. */
function atRest(state: ActorState, reading: Reading): Run | undefined {
  const { run, intent } = state;
  const { actor, now, hasGap } = reading;
  const unseenRun = (noticed: EndedRun['noticed']): EndedRun => ({
    ...nextRun(state, reading),
    phase: 'ended',
    at: now,
    end: 'plain',
    noticed: mayBeStarting(actor, now) ? 'found' : noticed,
  });
  const noticed = hasGap ? 'late' : 'live';

  switch (run?.phase) {
    case 'running':
      return isSameRun(run.id, actor.runId) ? endRun(run, reading) : unseenRun(noticed);
    case 'expected': {
      const { earlyEnd } = actor;
      const hasDied =
        earlyEnd && earlyEnd.kind !== 'restart' && earlyEnd.id !== intent.closedEnd?.id;
      const hasAnswered = actor.lastWords && actor.runId && actor.runId !== run.previous.id;
      const isOver = hasDied || hasAnswered || (now > run.until && !reading.isActedOn);
      if (isOver || !isSameRun(run.id, actor.runId)) return unseenRun(noticed);
      return actor.runId === run.previous.id ? run : { ...run, id: actor.runId };
    }
    case 'ended': {
      const isLater = !isSameRun(run.id, actor.runId) || showsLaterEnd(run, reading);
      return isLater ? unseenRun('found') : { ...run, id: actor.runId ?? run.id };
    }
    case undefined:
      return actor.earlyEnd || intent.appStop ? unseenRun('found') : undefined;
  }
}

/** Another browser's Continue counts as ours, or the two would take turns and never give up. */
function othersContinue(before: Run | undefined, run: Run | undefined): Attempt[] {
  const isNext = run && follows(before, run) && mayBeContinue(run.origin);
  if (!isNext || before?.phase !== 'ended' || !before.offer) return [];
  const { since: at } = run;
  const { fault, wait } = before.offer;
  const attempt = { run: before.number, fault: fault.key, faultKind: fault.kind, startedAt: at };
  const by = wait ? 'wait-out' : 'carry-on';
  const outcome = run.origin === 'continue' ? 'settled' : 'superseded';
  return [{ ...attempt, action: 'continue', by, result: { at, outcome } }];
}

/** A refused request has no tokens, no call and no words. */
function hasGotSomewhere(
  run: Run,
  { calls, totals, lastWords, isWriting, earlyEnd, phase }: Actor,
) {
  if (run.phase === 'expected') return false;
  // For a moment, an app may still give the figures of the run before.
  const areOwn = !totals?.isOfSession && (totals?.startedAt ?? 0) >= (run.retry?.since ?? 0);
  const isInCall = phase === 'running' && calls.length > 0;
  return Boolean(isInCall || isWriting || (lastWords && !earlyEnd) || (areOwn && totals?.tokens));
}

/** What a new run, or the end of one, means for the wishes that span runs. */
function reviseIntent({ run: before, intent }: ActorState, run: Run | undefined) {
  const isNew = run !== undefined && follows(before, run);
  const hasEnded = before?.phase === 'running' && (isNew || run?.phase !== 'running');
  const isNewTask = isNew && beginsTask(run);
  const { attempts, keepStopped } = intent;
  // While a prompt may be waiting behind this run, Keep stopped still applies to the run.
  const isReleased = keepStopped?.prompts ? hasEnded : isNewTask && run.phase === 'running';
  const hasGivenUp = isNew && (keepStopped?.stops ?? 0) >= mostKeptStops;
  return {
    ...intent,
    attempts:
      isNewTask && !mayBeContinue(run.origin)
        ? attempts.filter(({ result }) => !result)
        : [...othersContinue(before, run), ...attempts],
    keepStopped: isReleased || hasGivenUp ? undefined : keepStopped,
    waitsOut: intent.waitsOut && (run?.retry !== undefined || (!isNew && run?.phase === 'ended')),
  };
}

/** Notes a run that has undone a stop, and a restart that the server has refused. */
function noteRestart(before: ActorState, { run, intent }: ActorState, reading: Reading) {
  const { actor, now } = reading;
  // Keep stopped, or the budget, deals with such a run.
  if (!run || intent.keepStopped || before.run?.stop?.by === 'budget') return run;
  if (run.phase === 'running' && run.number !== before.run?.number) {
    const hasEscaped = before.intent.keepStopped && run.origin === 'unknown';
    return run.origin === 'itself' || hasEscaped ? { ...run, restart: { at: now } } : run;
  }
  const refusalId = actor.restartRefusedAt;
  const isRefusal = run.phase === 'ended' && run.stop && refusalId !== undefined;
  return isRefusal && refusalId !== run.restart?.refusalId
    ? { ...run, restart: { at: now, refusalId } }
    : run;
}

/** Takes on what the user has decided in another browser, where the server holds that. */
function adoptShared(state: ActorState, earlier: Run | undefined, reading: Reading): ActorState {
  const { actor, before, now } = reading;
  const { run, intent } = state;
  const hasChanged = actor.isKeptStopped !== before?.isKeptStopped;
  let { keepStopped } = intent;
  if (hasChanged && actor.isKeptStopped) keepStopped ??= { since: now, stops: 0, prompts: 0 };
  if (before?.isKeptStopped && actor.isKeptStopped === false) keepStopped = undefined;
  // The run before may have had the same wish.
  const isNewRun = (run && follows(earlier, run)) || earlier?.phase === 'expected';
  const hasNewWish = run && run.phase !== 'expected' && (isNewRun || actor.wish !== before?.wish);
  const next = withIntent(state, { keepStopped });
  if (!hasNewWish) return next;
  return actor.wish === 'leave-alone'
    ? leaveAlone(next)
    : { ...next, run: withWish(run, actor.wish) };
}

/** Moves an actor's state on to a good snapshot. */
export function followActor(before: ActorState, reading: Reading): ActorState {
  const { actor } = reading;
  let run = actor.phase === 'running' ? whileRunning(before, reading) : atRest(before, reading);
  if (run?.retry && hasGotSomewhere(run, actor)) run = { ...run, retry: undefined };
  let state: ActorState = adoptShared(
    { ...before, run, intent: reviseIntent(before, run), droppedAt: undefined },
    before.run,
    reading,
  );
  state = applyAppStop(before, state, reading);
  const task = followTask(before, state.run, reading);
  state = { ...state, run: noteRestart(before, state, reading), task };
  if (state.run?.phase === 'running') return { ...state, run: checkStop(state.run, reading) };
  return state.run?.phase === 'ended' ? judgeEnd(state, state.run, reading) : state;
}
