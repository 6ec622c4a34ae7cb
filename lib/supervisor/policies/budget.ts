import { usedOf } from '@/lib/model/budget';
import { faultOf } from '@/lib/model/fault';
import { type ActorFacts, attemptsOnRun, type Policy } from './policy';

/** A stop that has failed this often will not work, and the user is told. */
const mostStops = 3;

/** Its stop was cancelled, needs the user's consent, or keeps failing. */
function isUpToUser(facts: ActorFacts) {
  const outcomes = attemptsOnRun(facts).flatMap(({ by, result }) =>
    by === 'budget' && result ? result.outcome : [],
  );
  return (
    outcomes.length >= mostStops ||
    outcomes.some((it) => it === 'cancelled' || it === 'needs-consent')
  );
}

/** Stops a task that has used up its budget, and keeps it from being continued unasked. */
export const budget: Policy = {
  id: 'budget',
  isOrder: true,
  propose(facts, { now }) {
    const { run, task, actor } = facts;
    const { taskTotals: totals, limits = [], diagnosis } = actor;
    const usedUp = limits.filter(({ level }) => level === 'over');
    if (!totals || usedUp.length === 0) return undefined;
    if (run.phase !== 'running') return 'hold';

    // A question costs nothing while it waits, and nor does the call that the user then allows.
    const used = usedOf(totals, now);
    const usesMore = usedUp.some(({ name }) => used[name] > (task?.usedAtQuestion?.[name] ?? 0));
    if (!usesMore || isUpToUser(facts)) return undefined;
    // If it was stuck as well, Continue must tell the model of that.
    const stuckOn = diagnosis.state === 'stuck' ? faultOf(diagnosis) : undefined;
    const fault = stuckOn ?? { kind: 'over-budget', key: 'over-budget' };
    return { action: 'stop', afterMs: 0, counts: false, fault };
  },
};
