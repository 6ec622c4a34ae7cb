import { faultOf } from '@/lib/model/fault';
import { findActor } from '@/lib/model/snapshot';
import { minute } from '@/lib/model/time';
import type { ActorView, SessionView } from '@/lib/model/views';
import { closeEnd } from './ends';
import type { Change, Event, UserChoice } from './events';
import { worthKeeping } from './lifetime';
import {
  type ActorState,
  changeActor,
  changeActors,
  leaveAlone,
  newSession,
  type SessionState,
  withIntent,
  withoutSubject,
  withWish,
} from './state';
import { withAppStop } from './stops';

// What the user does, in the app's page or in ours. `view` is what they were looking at.

const keepWaitingMs = 5 * minute;

export function takeAppStop(
  state: SessionState,
  { actorId, stop: appStop }: Extract<Event, { type: 'app-stop' }>,
  view: SessionView | undefined,
): SessionState {
  const { diagnosis, startedAt = 0 } = (view && findActor(view, actorId)) ?? {};
  // A server's clock may be ahead, but no run began after it was seen.
  const beganAt = Math.min(startedAt, state.seen.at ?? 0);
  const fault = diagnosis && !diagnosis.earlyEnd ? faultOf(diagnosis) : undefined;
  const next = changeActor(state, actorId, (actor) => {
    const { run } = actor;
    // The request may be read a while after it was sent, when the next run has already shown.
    if (run && Math.max(run.since, beganAt) > appStop.at)
      return withIntent(actor, { appStop, waitsOut: false });
    const stopped =
      run?.phase === 'running'
        ? withAppStop(run, appStop, fault && withoutSubject(fault))
        : run && withWish(run, 'stop');
    return withIntent({ ...actor, run: stopped }, { appStop, waitsOut: false });
  });
  return fault ? { ...next, subjects: { ...next.subjects, [actorId]: fault.subject } } : next;
}

/** The user has taken over, so no Continue follows by itself. */
export const takeAppPrompt = (state: SessionState, actorId: string, at: number) =>
  changeActor(
    { ...state, promptedAt: { ...state.promptedAt, [actorId]: at } },
    actorId,
    (actor) => {
      const { run, intent } = actor;
      const { keepStopped } = intent;
      const next = withIntent(actor, {
        keepStopped: keepStopped && { ...keepStopped, prompts: keepStopped.prompts + 1 },
        appStop: undefined,
        spinAcceptedAt: undefined,
        waitsOut: false,
      });
      if (run?.phase === 'expected')
        return { ...next, run: { ...run, origin: 'user', retry: undefined } };
      if (run?.phase !== 'ended') return next;
      const offer =
        run.end === 'early' && run.offer ? { ...run.offer, isForUserOnly: true } : undefined;
      const restart = run.restart && { ...run.restart, isDismissed: true };
      return { ...next, run: { ...run, offer, restart } };
    },
  );

function keepWaiting(actor: ActorState, shown: ActorView | undefined, now: number): ActorState {
  const { run } = actor;
  const { loop } = shown?.diagnosis ?? {};
  if (loop?.kind === 'runs') return withIntent(actor, { spinAcceptedAt: now });
  if (run?.phase !== 'running') return actor;
  const loopId = loop && loop.kind !== 'text' ? loop.id : run.keepWaiting?.loopId;
  const stop = run.stop && { ...run.stop, check: undefined, wasIgnored: false };
  const waiting = { ...run, stop, keepWaiting: { until: now + keepWaitingMs, loopId } };
  return withIntent({ ...actor, run: waiting }, { appStop: undefined });
}

const waitOut = (state: SessionState, offerId: string) =>
  changeActors(state, (actor) =>
    actor.run?.phase === 'ended' && actor.run.offer?.id === offerId
      ? withIntent(actor, { waitsOut: true })
      : actor,
  );

function dismiss(state: SessionState, view: SessionView | undefined, now: number): SessionState {
  const { receipt } = state;
  // Declining leaves the user with a running session, and the receipt says what comes next.
  if (receipt?.consent) {
    return { ...state, receipt: { ...receipt, outcome: 'still-running', consent: undefined } };
  }
  const shown = [view?.failedRun?.actorId, view?.continueOffer?.actorId];
  return changeActors({ ...state, receipt: undefined }, (actor, id) => {
    if (!actor.run) return actor;
    const restart = actor.run.restart && { ...actor.run.restart, isDismissed: true };
    if (actor.run.phase !== 'ended') return { ...actor, run: { ...actor.run, restart } };
    const run = { ...actor.run, restart, wasAwaited: false };
    return shown.includes(id) ? closeEnd(actor, run, now) : { ...actor, run };
  });
}

function dismissOutage(state: SessionState, now: number) {
  if (!state.seen.failure || state.journal) return state;
  const kept = newSession(worthKeeping(state.actors, now));
  return changeActors(kept, (actor) => ({ ...actor, droppedAt: actor.droppedAt ?? now }));
}

function keepStopped(state: SessionState, actorId: string | undefined, now: number) {
  if (actorId === undefined) {
    return changeActors(state, (actor) => withIntent(actor, { keepStopped: undefined }));
  }
  return changeActor(state, actorId, (actor) => {
    const restart = actor.run?.restart && { ...actor.run.restart, isDismissed: true };
    // Unlike a stop, this does overrule an earlier Cancel.
    const run = actor.run && { ...actor.run, restart, wish: 'stop' as const };
    return withIntent({ ...actor, run }, { keepStopped: { since: now, stops: 0, prompts: 0 } });
  });
}

const tellWhenDone = (state: SessionState, actorId: string | undefined) =>
  actorId === undefined
    ? changeActors(state, (actor) => withIntent(actor, { tellWhenDone: false }))
    : changeActor(state, actorId, (actor) => withIntent(actor, { tellWhenDone: true }));

export function takeChoice(
  state: SessionState,
  choice: UserChoice,
  view: SessionView | undefined,
  now: number,
): Change {
  switch (choice.type) {
    case 'keep-waiting': {
      const { actorId } = choice;
      // Where a policy's action has just begun, only a Cancel holds it back.
      const isLate = state.journal?.policy && state.journal.request.actorId === actorId;
      return {
        state: changeActor({ ...state, receipt: undefined }, actorId, (actor) =>
          keepWaiting(isLate ? leaveAlone(actor) : actor, view && findActor(view, actorId), now),
        ),
      };
    }
    case 'cancel-auto-stop':
      return { state: changeActor(state, choice.actorId, leaveAlone) };
    case 'dismiss-outage':
      return { state: dismissOutage(state, now) };
    case 'wait-out':
      return { state: waitOut(state, choice.offerId) };
    case 'dismiss':
      return { state: dismiss(state, view, now) };
    case 'keep-stopped': {
      const { actorId } = choice;
      return {
        state: keepStopped(state, actorId, now),
        effects: [{ type: 'share', decision: { isKeptStopped: actorId !== undefined, actorId } }],
      };
    }
    case 'tell-when-done':
      return { state: tellWhenDone(state, choice.actorId) };
  }
}
