import { limitsOf } from '@/lib/model/budget';
import { diagnose } from '@/lib/model/diagnose';
import { findActor, type Session } from '@/lib/model/snapshot';
import {
  type ActorView,
  type ContinueOfferView,
  type Deed,
  type SessionView,
  worstActor,
} from '@/lib/model/views';
import { hasFinished, isNews } from './ends';
import type { Context } from './events';
import { isWaitingOut, type Outlook } from './outlook';
import type { ActorState, SessionState } from './state';
import { totalsOf } from './tasks';

// What the overlay and the popup draw. Where several actors have a note, the first one's is shown.

export function diagnoseActors(state: SessionState, snapshot: Session, context: Context) {
  const { clocks, blind, at: seenAt = 0, inspectedAt = 0 } = state.seen;
  const { now, thresholdsFor, budget = {} } = context;
  return snapshot.actors.map((actor): ActorView => {
    const { run, intent, task } = state.actors[actor.id] ?? {};
    const isSpinSettled = intent?.keepStopped || intent?.spinAcceptedAt !== undefined;
    const clock = clocks[actor.id];
    const totals = task && totalsOf(task);
    return {
      ...actor,
      taskTotals: totals,
      limits: totals && limitsOf(budget, totals, now),
      // A new worker's first snapshot may lack it, and a stop must still name the run.
      runId: actor.runId ?? clock?.runId,
      diagnosis: diagnose(actor, {
        ...{ now, seenAt, inspectedAt, blind, thresholdsFor, clock },
        keepWaiting: run?.phase === 'running' ? run.keepWaiting : undefined,
        runsCountFrom: isSpinSettled ? Number.POSITIVE_INFINITY : state.promptedAt[actor.id],
        wasStopIgnored: run?.stop?.wasIgnored,
        hasEndedEarly: run?.phase === 'ended' && run.end === 'early',
        isOverBudget: run?.phase === 'ended' && run.end === 'over-budget',
      }),
    };
  });
}

export function offerOf(
  { actors, subjects }: SessionState,
  actor: ActorView,
): ContinueOfferView | undefined {
  const run = actors[actor.id]?.run;
  if (run?.phase !== 'ended' || !run.offer || actor.cannotContinue) return undefined;
  const { id, fault, wait } = run.offer;
  const subject = run.stop?.fault?.key === fault.key ? subjects[actor.id] : undefined;
  const isRepeat = fault.kind === 'refused' && !wait && run.retry?.of === fault.key;
  return { id, actorId: actor.id, fault: { ...fault, subject }, at: run.at, wait, isRepeat };
}

/** One that waits for a limit to lift has not failed. */
function withWait(actor: ActorView, next: Outlook | undefined): ActorView {
  if (!next || !isWaitingOut(next)) return actor;
  const { earlyEnd } = actor.diagnosis;
  return {
    ...actor,
    diagnosis: { state: 'waiting', reason: 'limit', until: next.dueAt, earlyEnd },
  };
}

const deedsOf = ({ intent }: ActorState) =>
  intent.attempts.flatMap(({ by, action, faultKind: fault, result }): Deed | [] =>
    by !== 'user' && result?.outcome === 'settled' ? { at: result.at, by, action, fault } : [],
  );

function finishedRunOf({ actors: known }: SessionState, actors: ActorView[]) {
  if (!actors.every(({ diagnosis }) => ['idle', 'finished'].includes(diagnosis.state))) return;
  const [last] = actors
    .map(({ id, wasStopped }) => ({ actorId: id, wasStopped, run: known[id]?.run }))
    .flatMap(({ run, ...actor }) => (run?.phase === 'ended' ? { ...actor, run } : []))
    .sort((a, b) => b.run.at - a.run.at);
  return last && hasFinished(last.run) && !last.wasStopped
    ? { actorId: last.actorId, at: last.run.at }
    : undefined;
}

function notesOf({ run, intent }: ActorState, actorId: string, isWaiting: boolean) {
  const { keepStopped, tellWhenDone } = intent;
  const ended = run?.phase === 'ended' ? run : undefined;
  const end = { actorId, at: ended?.at ?? 0 };
  const cause =
    ended?.end === 'over-budget' ? { isOverBudget: true } : { endId: ended?.earlyEndId };
  const restart = run?.restart?.isDismissed ? undefined : run?.restart;
  return {
    ...(ended && isNews(ended) && !isWaiting && { failedRun: { ...end, ...cause } }),
    ...(ended?.wasAwaited && { awaitedEnd: end }),
    ...(tellWhenDone && { tellWhenDone: actorId }),
    ...(restart && { restart: { actorId, at: restart.at, wasRefused: ended !== undefined } }),
    ...(keepStopped?.prompts === 0 && {
      keptStopped: { actorId, at: keepStopped.since, stops: keepStopped.stops },
    }),
  } satisfies Partial<SessionView>;
}

function countdownOf({ journal, seen }: SessionState, outlooks: Outlook[]): Partial<SessionView> {
  const [next] = outlooks
    .flatMap((it) => (it.kind === 'due' && !it.policy.isOrder && !it.notBefore ? it : []))
    .sort((a, b) => a.dueAt - b.dueAt);
  const isAny = (kind: Outlook['kind']) => outlooks.some((it) => it.kind === kind) || undefined;
  if (journal) return {};
  if (!next) return { isAutoStopCapped: isAny('capped'), hasGivenUp: isAny('gave-up') };
  return seen.failure
    ? {}
    : {
        autoStopAt: next.dueAt,
        autoAction: next.action,
        autoActorId: next.actorId,
        isAutoStopCapped: next.isCapped || undefined,
      };
}

export function viewOf(
  state: SessionState,
  snapshot: Session,
  diagnosed: ActorView[],
  outlooks: Outlook[] = [],
): SessionView {
  const actors = diagnosed.map((actor, at) => withWait(actor, outlooks[at]));
  const waiting = actors.find(({ diagnosis }) => diagnosis.reason === 'limit');
  const { seen, journal, receipt } = state;
  const { failure, timeline } = seen;
  const notes: Partial<SessionView> = Object.assign(
    {},
    ...Object.entries(state.actors)
      .map(([id, actor]) => notesOf(actor, id, id === waiting?.id))
      .reverse(),
  );
  const failed = findActor({ actors }, notes.failedRun?.actorId) ?? waiting;
  return {
    ...snapshot,
    ...notes,
    ...countdownOf(state, outlooks),
    ...{ actors, failure, timeline, journal, receipt },
    finishedRun:
      journal || failure || snapshot.isMissing ? undefined : finishedRunOf(state, actors),
    deeds: Object.values(state.actors)
      .flatMap(deedsOf)
      .sort((a, b) => a.at - b.at),
    continueOffer: (failed ? [failed] : actors).flatMap((actor) => offerOf(state, actor) ?? [])[0],
    state: journal ? 'stopping' : failure ? 'offline' : worstActor({ actors }).diagnosis.state,
  };
}
