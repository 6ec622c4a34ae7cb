import type { Receipt } from '@/lib/model/action';
import { nearestLimit } from '@/lib/model/budget';
import type { Clock } from '@/lib/model/clock';
import { isAlarm } from '@/lib/model/states';
import type { ActorView } from '@/lib/model/views';
import { isNews, settlingMs } from './ends';
import type { Effect, NoticeKind } from './events';
import type { Outlook } from './outlook';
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
  const { state, loop } = actor.diagnosis;
  const { progressAt } = clock ?? {};
  const isSameLoop =
    trouble?.loopId !== undefined && trouble.loopId === (clock?.loop ?? actor.loop)?.id;
  const known =
    trouble?.run === run?.number || (isSameLoop && actor.loop?.kind === 'runs')
      ? trouble
      : undefined;
  if (state === 'stuck' || state === 'needs-you') {
    const begun = { state, run: run?.number, since: now, progressAt, loopId: loop?.id };
    return known?.state === state ? known : begun;
  }
  const goesOn = known?.state === 'stuck' && (isSameLoop || known.progressAt === progressAt);
  return goesOn && (state === 'working' || state === 'slow') ? known : undefined;
}

/** What has changed for the worse. */
export function noticeChanges(before: ActorState | undefined, after: ActorState, actorId: string) {
  const { trouble, run } = after;
  const effects: Effect[] = [];
  if (trouble && trouble !== before?.trouble && isAlarm(trouble.state)) {
    effects.push({ type: 'notice', kind: trouble.state, actorId }, { type: 'entry', actorId });
  }
  if (run?.phase === 'running' && run.restart && run.number !== before?.run?.number) {
    effects.push({ type: 'notice', kind: 'restarted', actorId });
  }
  return effects;
}

/** A stop's success is told as its run's end. So is a Continue whose run has died already. */
export function noticeOfReceipt(
  { policy, request, outcome }: Receipt,
  actor: ActorState,
  next: Outlook,
): NoticeKind | undefined {
  if (!policy || next.kind === 'due') return undefined;
  if (outcome === 'needs-consent' || outcome === 'still-running' || outcome === 'unconfirmed') {
    return 'action-failed';
  }
  const goesOn = outcome === 'settled' && request.action !== 'stop' && actor.run?.phase !== 'ended';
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

function noticeOfEnd(run: EndedRun, { attempts }: Intent, next: Outlook): NoticeKind | undefined {
  if (next.kind === 'gave-up') return 'gave-up';
  if (run.end === 'over-budget') {
    // A task that keeps starting again by itself is stopped each time, and told of once.
    return attempts.some((it) => it.by === 'budget' && it.run < run.number) ? undefined : run.end;
  }
  if (isNews(run)) return run.end === 'early' ? 'ended-early' : 'failed';
  const wasAutoStopped = run.stop?.by === 'auto-stop' || run.stop?.by === 'carry-on';
  return wasAutoStopped && next.kind !== 'due' ? 'auto-stopped' : undefined;
}

/** When Tell me when it ends can say how. Until then, a plain end may yet turn out to be early. */
export const settlesAt = ({ run, intent }: ActorState) =>
  intent.tellWhenDone && run?.phase === 'ended' && run.end === 'plain' && !run.wasAnnounced
    ? run.at + settlingMs
    : undefined;

/** Gives the end of a run its one notice. An end that is about to be continued is no true end. */
export function announceEnd(state: ActorState, actorId: string, next: Outlook, now: number) {
  const { run, intent } = state;
  if (!run) return { state: withIntent(state, { tellWhenDone: false }), effects: [] };
  if (run.phase !== 'ended') return { state, effects: [] };

  const wasAskedFor =
    intent.tellWhenDone && next.kind !== 'due' && now >= (settlesAt(state) ?? now);
  const kind = run.wasAnnounced
    ? undefined
    : (noticeOfEnd(run, intent, next) ?? (wasAskedFor && 'ended'));
  const effects: Effect[] = [];
  if (kind) effects.push({ type: 'notice', kind, actorId, wasAskedFor });
  // A stop has its receipt for an entry.
  if (kind === 'ended-early' || kind === 'failed' || kind === 'gave-up') {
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
