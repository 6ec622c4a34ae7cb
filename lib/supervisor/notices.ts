import type { Receipt } from '@/lib/model/action';
import { nearestLimit } from '@/lib/model/budget';
import type { Clock } from '@/lib/model/clock';
import { isAlarm } from '@/lib/model/states';
import type { ActorView } from '@/lib/model/views';
import { hasFinished, isNews, settlingMs } from './ends';
import type { Context, Effect, NoticeKind } from './events';
import { isWaitingOut, type Outlook } from './outlook';
import {
  type ActorState,
  type EndedRun,
  type Intent,
  type Task,
  type Trouble,
  withIntent,
} from './state';

// What the user is told, and the history keeps. Each thing is told once.

/** The spell of trouble that an actor is in, which may be the one that it was in before. */
export function troubleOf(
  { trouble, run }: ActorState,
  actor: ActorView,
  clock: Clock | undefined,
  now: number,
): Trouble | undefined {
  const { state, loop, question } = actor.diagnosis;
  const { progressAt } = clock ?? {};
  const isSameLoop =
    trouble?.loopId !== undefined && trouble.loopId === (clock?.loop ?? actor.loop)?.id;
  const known =
    trouble?.run === run?.number || (isSameLoop && actor.loop?.kind === 'runs')
      ? trouble
      : undefined;
  if (state === 'stuck' || state === 'needs-you') {
    const formId = question?.form?.id;
    const begun = { state, run: run?.number, since: now, progressAt, loopId: loop?.id, formId };
    const isAnother = formId && known?.formId && formId !== known.formId;
    return known?.state === state && !isAnother ? known : begun;
  }
  const goesOn = known?.state === 'stuck' && (isSameLoop || known.progressAt === progressAt);
  return goesOn && (state === 'working' || state === 'slow') ? known : undefined;
}

/** What has changed for the worse, or has been mended. */
export function noticeChanges(before: ActorState | undefined, after: ActorState, actorId: string) {
  const { trouble, run } = after;
  const effects: Effect[] = [];
  if (trouble && trouble !== before?.trouble && isAlarm(trouble.state)) {
    effects.push({ type: 'notice', kind: trouble.state, actorId }, { type: 'entry', actorId });
  }
  if (run?.phase === 'running' && run.restart && run.number !== before?.run?.number) {
    effects.push({ type: 'notice', kind: 'restarted', actorId });
  }
  const hasGotGoing = before?.run?.retry && run?.origin === 'continue' && !run.retry;
  if (hasGotGoing && (run.phase !== 'ended' || run.end === 'plain')) {
    effects.push({ type: 'notice', kind: 'carried-on', actorId });
  }
  return effects;
}

/** A stop's success is told as its run's end, and a Continue's once its run has got somewhere. */
export function noticeOfReceipt(
  { policy, request, outcome }: Receipt,
  actor: ActorState,
  next: Outlook,
): NoticeKind | undefined {
  if (!policy || next.kind === 'due') return undefined;
  if (outcome === 'needs-consent' || outcome === 'still-running' || outcome === 'unconfirmed') {
    return 'action-failed';
  }
  const goesOn = outcome === 'settled' && request.action === 'skip' && actor.run?.phase !== 'ended';
  return goesOn ? 'carried-on' : undefined;
}

/** Warns once as a task nears its budget, and once if it can't be stopped there. */
export function warnOfBudget(state: ActorState, { id: actorId, limits, stopWarning }: ActorView) {
  const { task, run } = state;
  const { level } = nearestLimit(limits) ?? {};
  const isStoppable = level === 'over' && !stopWarning?.isLoss;
  if (!task || run?.phase !== 'running' || isStoppable) return { state, effects: [] };
  // With no level, the budget may have been raised, and the task will near it anew.
  const warning: Task['warning'] =
    level && (level === 'near' ? 'near-budget' : 'over-budget-running');
  const effects: Effect[] =
    warning && warning !== task.warning ? [{ type: 'notice', kind: warning, actorId }] : [];
  return { state: { ...state, task: { ...task, warning } }, effects };
}

export function noticeOfEnd(
  run: EndedRun,
  { attempts }: Intent,
  next: Outlook,
): NoticeKind | undefined {
  if (next.kind === 'gave-up') return 'gave-up';
  if (run.end === 'over-budget') {
    // A task that keeps starting again by itself is stopped each time, and told of once.
    return attempts.some((it) => it.by === 'budget' && it.run < run.number) ? undefined : run.end;
  }
  if (isWaitingOut(next)) return run.retry ? undefined : 'limit';
  if (isNews(run)) return run.end === 'early' ? 'ended-early' : 'failed';
  const wasAutoStopped = run.stop?.by === 'auto-stop' || run.stop?.by === 'carry-on';
  return wasAutoStopped && next.kind !== 'due' ? 'auto-stopped' : undefined;
}

/** When an end that the user wants to hear of can be told. Until then, it may yet turn out to be early. */
export function settlesAt({ run, intent }: ActorState, { tellsOfEnds }: Context) {
  if (run?.phase !== 'ended' || run.end !== 'plain' || run.wasAnnounced) return undefined;
  return intent.tellWhenDone || (tellsOfEnds && hasFinished(run)) ? run.at + settlingMs : undefined;
}

/** Gives the end of a run its one notice. An end that is about to be continued is no true end. */
export function announceEnd(state: ActorState, actorId: string, next: Outlook, context: Context) {
  const { run, intent } = state;
  const { now } = context;
  if (!run) return { state: withIntent(state, { tellWhenDone: false }), effects: [] };
  if (run.phase !== 'ended') return { state, effects: [] };

  const toldAt = settlesAt(state, context);
  const isTrueEnd = next.kind !== 'due' && now >= (toldAt ?? now);
  const wasAskedFor = intent.tellWhenDone && isTrueEnd;
  const isWanted = wasAskedFor || (isTrueEnd && toldAt !== undefined);
  const kind = run.wasAnnounced
    ? undefined
    : (noticeOfEnd(run, intent, next) ?? (isWanted && 'ended'));
  const effects: Effect[] = [];
  // If the Continue that is due never goes out, this is the end's only notice.
  if (kind) effects.push({ type: 'notice', kind, actorId, wasAskedFor: intent.tellWhenDone });
  // A stop has its receipt for an entry.
  if (kind === 'ended-early' || kind === 'limit' || kind === 'failed' || kind === 'gave-up') {
    effects.push({ type: 'entry', actorId, hasGivenUp: kind === 'gave-up' });
  }
  return {
    state: {
      ...withIntent(state, { tellWhenDone: intent.tellWhenDone && !wasAskedFor }),
      run: {
        ...run,
        wasAnnounced: run.wasAnnounced || Boolean(kind),
        wasAwaited: run.wasAwaited || wasAskedFor,
      },
    },
    effects,
  };
}
