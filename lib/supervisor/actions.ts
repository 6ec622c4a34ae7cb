import type { ActionRequest, Journal, PolicyId, Receipt } from '@/lib/model/action';
import { isSameRun } from '@/lib/model/clock';
import { faultOf } from '@/lib/model/fault';
import { listedLeftovers } from '@/lib/model/leftovers';
import { findActor, findCall } from '@/lib/model/snapshot';
import type { SessionView } from '@/lib/model/views';
import { closeEnd } from './ends';
import type { Change } from './events';
import {
  type ActorState,
  type Attempt,
  changeActor,
  type EndedRun,
  leaveAlone,
  type RunningRun,
  retryOf,
  type SessionState,
  startingMs,
  withIntent,
  withoutSubject,
  withWish,
} from './state';

// An action's start, progress and end, and what each means for the run that it is about.

const attemptsKept = 50;

const changeOpenAttempt = (actor: ActorState, changes: Partial<Attempt>) =>
  withIntent(actor, {
    attempts: actor.intent.attempts.map((it) => (it.result ? it : { ...it, ...changes })),
  });

/** Whether the run is the one that the action under way began on. */
const isTarget = ({ run, intent }: ActorState, { request }: Journal) =>
  run?.number === intent.attempts.at(-1)?.run && isSameRun(run?.id, request.runId);

function withStop(run: RunningRun, { policy, startedAt, fault }: Journal): RunningRun {
  const stop = {
    ...run.stop,
    by: policy ?? ('user' as const),
    at: startedAt,
    fault: fault ? withoutSubject(fault) : run.stop?.fault,
  };
  return withWish({ ...run, stop }, policy ? undefined : 'stop');
}

function onStart(before: ActorState, journal: Journal, now: number): ActorState {
  const { request, policy, fault, startedAt } = journal;
  const { run, intent } = before;
  const { action } = request;
  const attempt = {
    run: run?.number ?? 0,
    action,
    by: policy ?? 'user',
    fault: fault?.key,
    faultKind: fault?.kind,
    startedAt,
  };
  // The user's Continue is a prompt of theirs, and so a fresh start.
  const isFreshStart = action === 'continue' && !policy;
  const { keepStopped } = intent;
  const stops = (keepStopped?.stops ?? 0) + Number(policy === 'keep-stopped');
  const actor = withIntent(before, {
    attempts: [...(isFreshStart ? [] : intent.attempts), attempt as Attempt].slice(-attemptsKept),
    keepStopped: keepStopped && !isFreshStart ? { ...keepStopped, stops } : undefined,
  });

  if (action === 'stop' && !policy && run?.phase === 'running' && isTarget(actor, journal)) {
    return { ...actor, run: withStop(run, journal) };
  }
  if (action !== 'repair' || run?.phase !== 'ended') return actor;
  // A repair takes the app's signs of an early end away, but the task is still not done.
  const closed = closeEnd(actor, run, now);
  const offer = run.offer && { ...run.offer, isForUserOnly: true };
  return { ...closed, run: { ...(closed.run as EndedRun), offer } };
}

export function startAction(state: SessionState, journal: Journal, counts?: boolean): Change {
  const { request, fault, startedAt } = journal;
  const { action, actorId } = request;
  const isStop = action === 'stop' && fault?.subject !== undefined;
  const mayBeginRun = !['stop', 'end', 'skip', 'continue', 'answer'].includes(action);
  return {
    state: {
      ...changeActor(state, actorId, (actor) => onStart(actor, journal, startedAt)),
      journal,
      receipt: undefined,
      promptedAt: mayBeginRun ? { ...state.promptedAt, [actorId]: startedAt } : state.promptedAt,
      subjects: isStop ? { ...state.subjects, [actorId]: fault.subject } : state.subjects,
    },
    effects: [{ type: 'act', journal, counts }],
  };
}

/** The journal with which an action begins. It notes what was wrong, for the receipt. */
export function newJournal(
  view: SessionView | undefined,
  request: ActionRequest,
  startedAt: number,
  policy?: PolicyId,
): Journal {
  const actor = view && findActor(view, request.actorId);
  const blocker = actor && (findCall(actor, request.callId) ?? actor.diagnosis.call);
  return {
    request,
    policy,
    startedAt,
    steps: [],
    call: blocker && { tool: blocker.tool, args: blocker.args },
    fault:
      request.action === 'continue'
        ? view?.continueOffer?.fault
        : actor && faultOf(actor.diagnosis),
    leftovers: view && request.action === 'end' ? listedLeftovers(view) : undefined,
  };
}

/** Whether the offer that a Continue takes up still stands. */
export function isOffered(state: SessionState | undefined, { actorId, offerId }: ActionRequest) {
  const run = state?.actors[actorId]?.run;
  return run?.phase === 'ended' && run.offer !== undefined && run.offer.id === offerId;
}

/** It can't be sent now, but the run that it is for must not be continued. */
const noteStop = (state: SessionState, { actorId, runId }: ActionRequest) =>
  changeActor(state, actorId, ({ run, ...actor }) => ({
    ...actor,
    run: run && isSameRun(run.id, runId) ? withWish(run, 'stop') : run,
  }));

/** A second request, as from another tab, joins the first. */
export function takeRequest(
  state: SessionState,
  request: ActionRequest,
  view: SessionView | undefined,
  now: number,
): Change {
  if (state.journal) return { state: request.action === 'stop' ? noteStop(state, request) : state };
  const journal = newJournal(view, request, now);
  // Only what the user has been shown can be ended.
  const isUnnamed = request.targets?.some((id) => !journal.leftovers?.some((it) => it.id === id));
  const isVoid =
    request.action === 'continue' && !(isOffered(state, request) && request.input?.trim());
  return isUnnamed || isVoid ? { state } : startAction(state, journal);
}

/** Goes on with a plan that stopped to ask. There is no other way to a step that needs consent. */
export function takeConsent(state: SessionState, stepId: string, now: number): Change {
  const { receipt } = state;
  if (receipt?.consent?.stepId !== stepId) return { state };
  const { request, call, fault, steps } = receipt;
  const consentedSteps = [...(receipt.consentedSteps ?? []), stepId];
  return startAction(state, { request, call, fault, steps, startedAt: now, consentedSteps });
}

const expectRun = (
  actor: ActorState,
  run: EndedRun,
  { policy }: Journal,
  now: number,
): ActorState => ({
  ...closeEnd(actor, run, now),
  run: {
    phase: 'expected',
    number: run.number + 1,
    since: now,
    origin: policy ? 'continue' : 'user',
    retry: retryOf(run),
    until: now + startingMs,
    previous: run,
  },
});

/** This is stored before the step goes out, so no restart can send a Continue twice. */
function onFirstStep(before: ActorState, journal: Journal, now: number): ActorState {
  const actor = changeOpenAttempt(before, { wasSent: true });
  const { run } = actor;
  const { request } = journal;
  if (!isTarget(actor, journal)) return actor;
  if (request.action === 'stop' && run?.phase === 'running') {
    return { ...actor, run: withStop(run, journal) };
  }
  return request.action === 'continue' && run?.phase === 'ended'
    ? expectRun(actor, run, journal, now)
    : actor;
}

export function takeJournal(state: SessionState, journal: Journal, now: number): SessionState {
  const isFirstStep = journal.steps.length > 0 && !state.journal?.steps.length;
  if (!isFirstStep) return { ...state, journal };
  const { actorId } = journal.request;
  return changeActor({ ...state, journal }, actorId, (actor) => onFirstStep(actor, journal, now));
}

function wasRefused({ steps: [step] }: Receipt) {
  const status = step?.failure?.status ?? 0;
  return step?.failure?.cause === 'refused' || (status >= 400 && status < 500);
}

function afterStop(run: RunningRun, { outcome, steps }: Receipt): RunningRun {
  const { stop } = run;
  // A stop that never went out explains no later end.
  if (steps.length === 0)
    return stop?.check || stop?.wasIgnored ? run : { ...run, stop: undefined };
  const wasIgnored = outcome === 'still-running' || outcome === 'needs-consent';
  return stop && wasIgnored ? { ...run, stop: { ...stop, wasIgnored } } : run;
}

function onEnd(before: ActorState, receipt: Receipt, now: number): ActorState {
  const { request, outcome, policy } = receipt;
  const actor = changeOpenAttempt(before, { result: { at: now, outcome } });
  const { run } = actor;
  if (run?.phase === 'expected' && request.action === 'continue') {
    if (!wasRefused(receipt) || outcome === 'superseded') {
      return { ...actor, run: { ...run, until: now + startingMs } };
    }
    return withIntent(
      { ...actor, run: withWish(run.previous, run.wish) },
      { closedEnd: undefined },
    );
  }
  // Another browser has claimed this Continue.
  if (
    run?.phase === 'ended' &&
    outcome === 'superseded' &&
    run.offer &&
    run.offer.id === request.offerId
  ) {
    return expectRun(actor, run, receipt, now);
  }
  if (!run || request.action === 'end' || request.action === 'answer' || !isTarget(actor, receipt))
    return actor;
  const isStop = request.action === 'stop';
  const next = isStop && run.phase === 'running' ? afterStop(run, receipt) : run;
  const isCancel = outcome === 'cancelled' && (policy || isStop);
  return isCancel ? leaveAlone({ ...actor, run: next }) : { ...actor, run: next };
}

export const takeReceipt = (state: SessionState, receipt: Receipt, now: number): SessionState =>
  changeActor({ ...state, journal: undefined, receipt }, receipt.request.actorId, (actor) =>
    onEnd(actor, receipt, now),
  );
