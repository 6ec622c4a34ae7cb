import type { Session } from '@/lib/model/snapshot';
import { second } from '@/lib/model/time';
import type { ActorView, SessionView } from '@/lib/model/views';
import {
  newJournal,
  startAction,
  takeConsent,
  takeJournal,
  takeReceipt,
  takeRequest,
} from './actions';
import { takeAppPrompt, takeAppStop, takeChoice } from './choices';
import type { Change, Context, Effect, Event } from './events';
import { expire } from './lifetime';
import { followNeed, followUnreadable } from './needs';
import {
  announceEnd,
  noticeChanges,
  noticeOfReceipt,
  settlesAt,
  troubleOf,
  warnOfBudget,
} from './notices';
import { extendTimeline } from './observation';
import { isOverruled, type Outlook, outlookOf, passesLastLook, requestOf } from './outlook';
import { takeAbsence, takeReading } from './readings';
import { closeLostAttempts, reviseReceipt } from './receipts';
import { changeActor, changeActors, newActor, type SessionState } from './state';
import { diagnoseActors, offerOf, viewOf } from './view';

export interface Step {
  state: SessionState;
  effects: Effect[];
  /** Absent until the session has been read. */
  view?: SessionView;
  /** When to inspect it next, if polls won't do. An `urgent` one doesn't wait for other sessions'. */
  wake?: { at: number; isUrgent: boolean };
}

/**
 * The only writer of a session's state. It is pure: it has no clock, timer or I/O, and it changes
 * none of its arguments.
 *
 * The event is first folded into the state. All that follows goes by how things then stand, not by
 * which event came, so a `tick` is always safe. The one exception is the last look: a policy acts
 * only in the step that takes an inspection.
 *
 * The caller must store `state` before it carries out `effects`, and must inspect the session at
 * `wake`.
 */
export function step(before: SessionState, event: Event, context: Context): Step {
  const { now } = context;
  const taken = take(before, event, context);
  let state = changeActors(taken.state, (actor, id) =>
    expire(actor, now, taken.state.promptedAt[id]),
  );
  const effects = [...(taken.effects ?? []), ...sharedWishes(before, state, event)];
  if (isOverruled(state)) effects.push({ type: 'cancel' });
  const { snapshot } = state.seen;
  if (!snapshot) return { state, effects, wake: wakeOf(state, [], [], context) };

  const apply = (change: Change) => {
    state = change.state;
    effects.push(...(change.effects ?? []));
  };
  const actors = diagnoseActors(state, snapshot, context);
  // What can't be read is not known to have changed.
  if (!state.seen.failure) {
    apply({ state: { ...state, seen: extendTimeline(state.seen, actors, now) } });
    apply(followTroubles(before, state, actors, now));
    apply(closeLostAttempts(state, snapshot.id, now));
    // A new receipt is shown as it is, even if the next snapshot outdates it.
    if (event.type !== 'receipt') apply(reviseReceipt(state, actors, now));
  }
  const outlooks = new Map(actors.map((actor) => [actor, lookAhead(state, actor, context)]));
  for (const [actor, outlook] of outlooks) apply(announce(state, actor, outlook, event, context));
  apply({ state: { ...state, countdowns: countdownsOf(outlooks) } });
  const isLastLook = event.type === 'reading' && event.read?.isInspection;
  if (isLastLook) apply(actOnDue(state, snapshot, outlooks, event.read?.startedAt, context));

  const ahead = [...outlooks.values()];
  const view = viewOf(state, snapshot, actors, ahead);
  return { state, effects, view, wake: wakeOf(state, actors, ahead, context) };
}

function take(state: SessionState, event: Event, context: Context): Change {
  const { now } = context;
  const { snapshot } = state.seen;
  const shown = () => snapshot && viewOf(state, snapshot, diagnoseActors(state, snapshot, context));
  switch (event.type) {
    case 'reading':
      return { state: takeReading(state, event, context) };
    case 'absent':
      return { state: takeAbsence(state, event, now) };
    case 'offline':
      return { state: { ...state, seen: { ...state.seen, failure: event.failure } } };
    case 'app-stop':
      return { state: takeAppStop(state, event, shown()) };
    case 'app-prompt':
      return { state: takeAppPrompt(state, event.actorId, event.at) };
    case 'request':
      return takeRequest(state, event.request, shown(), now);
    case 'consent':
      return takeConsent(state, event.stepId, now);
    case 'journal':
      return { state: takeJournal(state, event.journal, now) };
    case 'receipt': {
      const { receipt } = event;
      const entry = { type: 'entry', actorId: receipt.request.actorId, receipt } as const;
      return { state: takeReceipt(state, receipt, now), effects: [entry] };
    }
    case 'tick':
      return { state };
    default:
      return takeChoice(state, event, shown(), now);
  }
}

/** What the user has just decided about a run, for the other browsers on its server. */
function sharedWishes(before: SessionState, after: SessionState, event: Event) {
  return Object.entries(after.actors).flatMap(([actorId, { run }]): Effect[] => {
    const earlier = before.actors[actorId]?.run;
    const { id: runId, wish } = run ?? {};
    const isAdopted = event.type === 'reading' && event.session.actors.some((it) => it.wish);
    const isNew = earlier?.wish !== wish || earlier?.id !== runId;
    return runId && wish && isNew && !isAdopted
      ? [{ type: 'share', decision: { runId, wish } }]
      : [];
  });
}

function followTroubles(
  before: SessionState,
  state: SessionState,
  actors: ActorView[],
  now: number,
) {
  const effects: Effect[] = [];
  const next = changeActors(state, (known, id) => {
    const actor = actors.find((it) => it.id === id);
    const trouble = actor && troubleOf(known, actor, state.seen.clocks[id], now);
    effects.push(...noticeChanges(before.actors[id], { ...known, trouble }, id));
    return { ...known, trouble };
  });
  return { state: next, effects };
}

function lookAhead(state: SessionState, actor: ActorView, context: Context): Outlook {
  const { run, ...known } = state.actors[actor.id] ?? newActor();
  return run ? outlookOf(state, { ...known, run, actor }, context) : { kind: 'nothing' };
}

function announce(
  state: SessionState,
  shown: ActorView,
  next: Outlook,
  event: Event,
  context: Context,
) {
  const { id } = shown;
  const actor = state.actors[id] ?? newActor();
  const hasReceipt = event.type === 'receipt' && event.receipt.request.actorId === id;
  const kinds = [
    hasReceipt && noticeOfReceipt(event.receipt, actor, next),
    next.kind === 'capped' && id in state.countdowns && ('capped' as const),
  ];
  const effects = kinds.flatMap((kind): Effect[] =>
    kind ? [{ type: 'notice', kind, actorId: id }] : [],
  );
  // An action under way has the last word on how the run ended.
  if (state.journal?.request.actorId === id) return { state, effects };
  if (state.seen.failure) {
    const lost = followUnreadable(actor, id, state.seen.failingSince, context.now);
    const changed = lost.state === actor ? state : changeActor(state, id, () => lost.state);
    return { state: changed, effects: [...effects, ...lost.effects] };
  }
  const warned = warnOfBudget(actor, shown);
  const end = announceEnd(warned.state, id, next, context);
  const needed = followNeed(end.state, shown, next, context.now);
  return {
    state: { ...state, actors: { ...state.actors, [id]: needed.state } },
    effects: [...effects, ...warned.effects, ...end.effects, ...needed.effects],
  };
}

const countdownsOf = (outlooks: Map<ActorView, Outlook>) =>
  Object.fromEntries(
    [...outlooks].flatMap(([{ id }, next]) => (next.kind === 'due' ? [[id, next.countdown]] : [])),
  );

function actOnDue(
  state: SessionState,
  snapshot: Session,
  outlooks: Map<ActorView, Outlook>,
  inspectedAt: number | undefined,
  context: Context,
): Change {
  const { seen, journal } = state;
  // An inspection that failed, or that a newer read overtook, has shown nothing.
  if (journal || seen.failure || inspectedAt === undefined || seen.inspectedAt !== inspectedAt) {
    return { state };
  }
  for (const [actor, next] of outlooks) {
    if (next.kind !== 'due' || !passesLastLook(actor, next, inspectedAt)) continue;
    const offer = offerOf(state, actor);
    const request = requestOf(snapshot.id, actor, next, offer, context);
    const view = { ...viewOf(state, snapshot, [...outlooks.keys()]), continueOffer: offer };
    const begun = newJournal(view, request, context.now, next.policy.id);
    return startAction(state, { ...begun, fault: next.fault ?? begun.fault }, next.counts);
  }
  return { state };
}

function wakeOf(
  state: SessionState,
  actors: ActorView[],
  outlooks: Outlook[],
  context: Context,
): Step['wake'] {
  if (state.journal || state.seen.failure) return undefined;
  const known = Object.values(state.actors);
  const due = outlooks.flatMap((next) => (next.kind === 'due' ? next : []));
  const urgent = [
    ...known.flatMap(({ intent }) => intent.appStop?.at ?? []),
    ...known.flatMap(({ run }) =>
      run?.phase === 'running' && !run.stop?.wasIgnored ? (run.stop?.check?.dueAt ?? []) : [],
    ),
    ...due
      .filter(({ afterMs, notBefore }) => afterMs === 0 && !notBefore)
      .map(({ dueAt }) => dueAt),
  ];
  const at = Math.min(
    ...urgent,
    ...due.map(({ dueAt }) => dueAt),
    ...actors.flatMap(({ diagnosis }) => diagnosis.stuckAt ?? []),
    ...known.flatMap((actor) => settlesAt(actor, context) ?? []),
    ...known.flatMap(({ run }) => (run?.phase === 'expected' ? (state.seen.at ?? 0) + second : [])),
  );
  return Number.isFinite(at) ? { at, isUrgent: urgent.includes(at) } : undefined;
}
