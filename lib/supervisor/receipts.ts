import { isOpen, type Receipt } from '@/lib/model/action';
import { isSameRun } from '@/lib/model/clock';
import { msg } from '@/lib/model/message';
import { findActor } from '@/lib/model/snapshot';
import { hour, minute } from '@/lib/model/time';
import type { ActorView } from '@/lib/model/views';
import { isNews } from './ends';
import type { Change, Effect } from './events';
import { type ActorState, changeActors, type SessionState, withIntent } from './state';

// A receipt is about one run. It goes when the next begins, and must stay true until then.

const receiptLifeMs = 10 * minute;
/** Long enough to be found in the morning. */
const longReceiptLifeMs = 12 * hour;

export const hasExpired = ({ outcome, endedAt, policy, leftovers }: Receipt, now: number) =>
  outcome !== 'needs-consent' &&
  now - endedAt > (policy || leftovers ? longReceiptLifeMs : receiptLifeMs);

const endedLater = { outcome: 'settled', headline: msg('outcome_ended_later') } as const;

function revise(
  receipt: Receipt,
  actor: ActorView | undefined,
  { run }: Partial<ActorState>,
  now: number,
): Receipt | undefined {
  const { request, outcome, steps } = receipt;
  const { action } = request;
  if (hasExpired(receipt, now)) return undefined;
  if (actor?.phase === 'running') {
    if (outcome === 'superseded' || (action === 'end' && receipt.leftovers)) return receipt;
    const hasRestarted = action === 'stop' && outcome === 'settled';
    return actor.runId !== request.runId || hasRestarted ? undefined : receipt;
  }
  // Drop a consent request once the run has ended, or what Repair was to mend is gone.
  if (outcome === 'needs-consent') {
    return action === 'repair' && actor?.phase === 'interrupted' ? receipt : undefined;
  }
  const hasDiedAgain = run?.phase === 'ended' && isNews(run) && run.since >= receipt.startedAt;
  if (action === 'continue' && hasDiedAgain) return undefined;
  if (!isOpen(outcome) || (action !== 'stop' && action !== 'skip')) return receipt;
  if (action === 'skip' || steps.length === 0 || !isSameRun(actor?.runId, request.runId)) {
    return undefined;
  }
  const remarks = receipt.remarksOnceEnded ?? [];
  return { ...receipt, ...endedLater, failure: undefined, remarks, endedAt: now };
}

export function reviseReceipt(state: SessionState, actors: ActorView[], now: number): Change {
  const before = state.receipt;
  if (!before) return { state };
  const { actorId } = before.request;
  const receipt = revise(before, findActor({ actors }, actorId), state.actors[actorId] ?? {}, now);
  const isNew = receipt && receipt !== before;
  return {
    state: { ...state, receipt },
    effects: isNew ? [{ type: 'entry', actorId, receipt }] : [],
  };
}

/** The browser was closed during an action. A reading shows what became of it, for the history. */
export function closeLostAttempts(state: SessionState, sessionId: string, now: number): Change {
  if (state.journal) return { state };
  const effects: Effect[] = [];
  const next = changeActors(state, (actor, actorId) => {
    const { run, intent } = actor;
    const lost = intent.attempts.at(-1);
    if (!lost || lost.result) return actor;
    const others = intent.attempts.filter(({ result }) => result);
    const { action, by, startedAt, wasSent } = lost;
    const hasStopped = action === 'stop' && run?.phase === 'ended' && run.number === lost.run;
    // What never went out, and a stop that has had no effect, may be tried again.
    if (!wasSent || (action === 'stop' && !hasStopped))
      return withIntent(actor, { attempts: others });

    const result = hasStopped ? endedLater : ({ outcome: 'unconfirmed' } as const);
    const receipt: Receipt = {
      ...result,
      request: { action, sessionId, actorId },
      policy: by === 'user' ? undefined : by,
      fault: hasStopped ? run.stop?.fault : undefined,
      startedAt,
      endedAt: now,
      steps: [],
      remarks: [],
    };
    effects.push({ type: 'entry', actorId, receipt });
    const closed = { ...lost, result: { at: now, outcome: result.outcome } };
    return withIntent(actor, { attempts: [...others, closed] });
  });
  return { state: next, effects };
}
