import { minute } from '@/lib/model/time';
import type { ActorView } from '@/lib/model/views';
import type { Need, NoticeKind } from './events';
import { noticeOfEnd } from './notices';
import type { Outlook } from './outlook';
import { type ActorState, halt } from './state';

// Decides when an actor needs a person. Unlike a notice, a need waits until Unstick has tried all it may.

/** An older end that is only now found is one that the user has opened. */
const freshEndMs = 2 * minute;

function reasonFor(state: ActorState, actor: ActorView, next: Outlook): NoticeKind | undefined {
  const { run, intent } = state;
  const { state: shown } = actor.diagnosis;
  if (shown === 'needs-you' || shown === 'stuck') return shown;
  if (run?.phase === 'ended') return noticeOfEnd(run, intent, next);
  const isOverBudget = actor.limits?.some(({ level }) => level === 'over');
  return run?.phase === 'running' && isOverBudget ? 'over-budget-running' : undefined;
}

/** A run that Unstick can't read is not looked after. */
export function followUnreadable(
  state: ActorState,
  actorId: string,
  since: number | undefined,
  now: number,
) {
  const key = halt;
  const isLost = state.run?.phase === 'running' && now - (since ?? now) >= minute;
  if (!isLost || state.need) return { state, effects: [] };
  const effects: Need[] = [{ type: 'need', kind: 'unreadable', actorId, key }];
  return { state: { ...state, need: key }, effects };
}

/** Each question is a need of its own. All else that keeps a task from going on is one need. */
export function followNeed(state: ActorState, actor: ActorView, next: Outlook, now: number) {
  const { run, trouble, need } = state;
  if (next.kind === 'due') return { state, effects: [] };
  const kind = reasonFor(state, actor, next);
  // A spell of being stuck outlasts a lull, and a task's stop at its budget may be repeated.
  const lasts = trouble?.state === 'stuck' || (run?.phase === 'ended' && run.end === 'over-budget');
  if (!kind) return { state: lasts ? state : { ...state, need: undefined }, effects: [] };

  const key = kind === 'needs-you' ? `question ${trouble?.since}` : halt;
  const isOld = run?.phase === 'ended' && run.noticed === 'found' && now - run.at > freshEndMs;
  const isKnown = kind !== 'needs-you' && isOld;
  const effects: Need[] =
    key === need || isKnown ? [] : [{ type: 'need', kind, actorId: actor.id, key }];
  return { state: { ...state, need: key }, effects };
}
