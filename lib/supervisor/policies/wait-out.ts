import type { Context } from '../events';
import { type ActorFacts, attemptsOnRun, mayGoOnUnasked, type Policy } from './policy';

function resume(facts: ActorFacts, { resumesFrom }: Context, latestAt = Number.POSITIVE_INFINITY) {
  const { run, actor, intent } = facts;
  const wait = run.phase === 'ended' ? run.offer?.wait : undefined;
  if (!wait || actor.cannotContinue || actor.question) return undefined;
  if (intent.keepStopped || intent.appStop) return undefined;
  // The server has turned down a Continue already.
  if (attemptsOnRun(facts).some(({ action, wasSent }) => action === 'continue' && wasSent))
    return undefined;
  if (wait.isTooLong) return wait.isNamed ? undefined : 'give-up';
  if (wait.until > latestAt) return undefined;
  const notBefore = Math.max(wait.until, resumesFrom);
  return { action: 'continue', afterMs: 0, notBefore, counts: false } as const;
}

/** Continues a run once its provider's limit has lifted, as part of Carry on. */
export const waitOut: Policy = {
  id: 'wait-out',
  propose(facts, context) {
    const { run } = facts;
    if (!context.carriesOn || run.phase !== 'ended' || run.offer?.isForUserOnly) return undefined;
    return mayGoOnUnasked(facts) ? resume(facts, context, context.carriesOnUntil) : undefined;
  },
};

/** The same, because the user has asked for it. */
export const askedWait: Policy = {
  id: 'asked-wait',
  isOrder: true,
  propose: (facts, context) => (facts.intent.waitsOut ? resume(facts, context) : undefined),
};
