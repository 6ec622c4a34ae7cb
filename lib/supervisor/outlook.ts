import type { ActionRequest } from '@/lib/model/action';
import { watchedBetween } from '@/lib/model/clock';
import { type Fault, promptAfter, skipNote } from '@/lib/model/fault';
import { withSubagents } from '@/lib/model/snapshot';
import { second } from '@/lib/model/time';
import { type ActorView, requestFor } from '@/lib/model/views';
import type { Context } from './events';
import { policies } from './policies';
import type { ActorFacts, Policy, Proposal } from './policies/policy';
import type { Countdown, SessionState } from './state';

// Asks the policies, and applies to all of them Cancel, the cap, the countdown and the last look.

/** A loop is stopped only while it is seen to go on. */
const freshLoopMs = 30 * second;

/** What will happen to an actor if the user does nothing. */
export type Outlook = Due | { kind: 'gave-up' | 'capped' | 'nothing' };

interface Due extends Proposal {
  kind: 'due';
  actorId: string;
  policy: Policy;
  countdown: Countdown;
  dueAt: number;
  /** An earlier policy would have done more, but for the cap. */
  isCapped: boolean;
}

/** It waits for a provider's limit to lift. */
export const isWaitingOut = (next: Outlook): next is Due & { notBefore: number } =>
  next.kind === 'due' && next.notBefore !== undefined;

export function outlookOf(state: SessionState, facts: ActorFacts, context: Context): Outlook {
  const { actor, run } = facts;
  const { now } = context;
  const isActedOn = state.journal?.request.actorId === actor.id;
  if (isActedOn) return { kind: 'nothing' };

  let kind: 'nothing' | 'capped' = 'nothing';
  for (const policy of policies) {
    if (run.wish === 'leave-alone' && !policy.isOrder) continue;
    const proposal = policy.propose(facts, context);
    if (proposal === 'hold') break;
    if (proposal === 'give-up') return { kind: 'gave-up' };
    if (!proposal || (proposal.action === 'stop' && actor.stopWarning?.isLoss)) continue;
    if (proposal.counts && context.isCapped) {
      kind = 'capped';
      continue;
    }
    const earlier = state.countdowns[actor.id];
    const goesOn = earlier?.run === run.number && earlier.phase === run.phase;
    const since = goesOn ? earlier.since : now;
    const { afterMs, notBefore = 0, action } = proposal;
    const countedAt = now + afterMs - watchedBetween(since, now, state.seen.blind);
    const dueAt = Math.max(countedAt, notBefore) + (action === 'continue' ? context.staggerMs : 0);
    const countdown = { run: run.number, phase: run.phase, since, dueAt };
    const isCapped = kind === 'capped';
    return { ...proposal, kind: 'due', actorId: actor.id, policy, countdown, dueAt, isCapped };
  }
  return { kind };
}

/** Whether an inspection that began at `inspectedAt` shows that a stuck run is still stuck. */
function isProvenStuck(actor: ActorView, inspectedAt: number) {
  const { reason, loopedAt } = actor.diagnosis;
  if (loopedAt !== undefined) return inspectedAt - loopedAt < freshLoopMs;
  const isObserved = withSubagents(actor).every(
    ({ progress }) => (progress.observedAt ?? inspectedAt) >= inspectedAt,
  );
  return isObserved || reason === 'stop-ignored';
}

/** The last look: nothing is done but on an inspection that began once the countdown was over. */
export function passesLastLook(actor: ActorView, { dueAt, policy }: Due, inspectedAt: number) {
  const needsProof = actor.diagnosis.state === 'stuck' && !policy.isOrder;
  return dueAt <= inspectedAt && (!needsProof || isProvenStuck(actor, inspectedAt));
}

export function requestOf(
  sessionId: string,
  actor: ActorView,
  { action }: Proposal,
  offer: { id: string; fault: Fault } | undefined,
  { translate }: Context,
): ActionRequest {
  if (action === 'continue' && offer) {
    const input = translate(promptAfter(offer.fault));
    return { action, sessionId, actorId: actor.id, offerId: offer.id, input };
  }
  const callId = action === 'skip' ? actor.diagnosis.call?.id : undefined;
  const note = skipNote(actor.diagnosis, callId);
  return {
    ...requestFor(action, { id: sessionId }, actor),
    callId,
    input: note && translate(note),
  };
}

/** The user has spoken since a policy's action began, here or in another browser, and it has yet to go out. */
export function isOverruled({ journal, actors }: SessionState) {
  const policy = policies.find(({ id }) => id === journal?.policy);
  if (!journal || !policy || journal.steps.length > 0) return false;
  const { run, intent } = actors[journal.request.actorId] ?? {};
  if (policy.isOrder) return policy.id === 'asked-wait' && !intent?.waitsOut;
  if (journal.request.action === 'stop') return run?.wish === 'leave-alone';
  const isUsersTurn = run?.phase === 'ended' && run.offer?.isForUserOnly;
  return Boolean(run?.wish || intent?.keepStopped || isUsersTurn);
}
