import { elapsedMs, nearestLimit, type TaskTotals, usedOf } from '@/lib/model/budget';
import { minute } from '@/lib/model/time';
import type { ActorView, SessionProps } from '@/lib/model/views';
import { t } from '@/lib/platform/i18n';
import { tickingNow } from './now';
import { actorName, dollars, joined, roughly } from './wording';

const compact = (count: number) =>
  count.toLocaleString(t('language'), { notation: 'compact', maximumSignificantDigits: 3 });

const amounts = {
  costUsd: dollars,
  tokens: (count: number) => t('loop_tokens', compact(count)),
  minutes: (minutes: number) => roughly(minutes * minute),
  subagents: (count: number) => t(count === 1 ? 'totals_subagent' : 'totals_subagents', count),
};

/** `12 min · 34 steps · $1.20`. Tokens stand in for a cost that the app has no prices for. */
export function totalsText(totals: TaskTotals, length?: 'short' | 'row' | 'long') {
  const { steps, tokens, cost, subagents, isPartial } = totals;
  const isLong = length === 'long';
  const time = roughly(elapsedMs(totals, tickingNow()));
  const usage = joined(
    !!tokens && (isLong || !cost) && amounts.tokens(tokens),
    !!cost && dollars(cost),
  );
  const all = joined(
    time,
    !!steps && t(steps === 1 ? 'totals_step' : 'totals_steps', steps),
    isLong && !!subagents && amounts.subagents(subagents),
    usage,
  );
  if (length === 'row' && isPartial && !usage && elapsedMs(totals, tickingNow()) < minute)
    return '';
  if (length === 'row') return `${isPartial ? '≥ ' : ''}${joined(time, usage)}`;
  const text = length === 'short' ? usage : all;
  return text && isPartial ? t('totals_at_least', text) : text;
}

/** `It has used $4.20, and the limit is $5.00.` Empty for a run that is well within its budget. */
export function usedText({ taskTotals: totals, limits }: ActorView) {
  const nearest = nearestLimit(limits);
  if (!totals || !nearest) return '';
  const { name, limit } = nearest;
  return t('budget_used', amounts[name](usedOf(totals, tickingNow())[name]), amounts[name](limit));
}

/** The card's account of a run, with each figure of its budget. */
export function TotalsDetails({
  actor: { taskTotals: totals, limits = [] },
}: {
  actor: ActorView;
}) {
  if (!totals) return null;
  const counted = limits.filter(({ level }) => level !== 'uncounted');
  const budget = joined(...counted.map(({ name, limit }) => amounts[name](limit)));
  return (
    <div class="faint">
      <p>{t('totals_of_run', totalsText(totals, 'long'))}</p>
      {budget && <p>{t('budget_is', budget)}</p>}
      {limits.map(
        ({ name, level }) =>
          level === 'uncounted' && (
            <p key={name}>{t(name === 'costUsd' ? 'budget_no_price' : 'budget_no_tokens')}</p>
          ),
      )}
    </div>
  );
}

function warningOf({ phase, diagnosis, limits, stopWarning }: ActorView) {
  const level = nearestLimit(limits)?.level;
  if (level === 'near') return phase === 'running' && 'budget_near';
  // An early end is not continued unasked then.
  if (!level || (phase !== 'running' && !diagnosis.earlyEnd)) return false;
  if (stopWarning?.isLoss) return 'budget_over_loss';
  return diagnosis.question ? 'budget_over_asking' : 'budget_over';
}

/** A run is near its budget, or over it. */
export function BudgetNotice({ session }: SessionProps) {
  if (session.journal || session.failure) return null;
  return session.actors.map((actor) => {
    const name = actorName(session, actor.id);
    const warning = warningOf(actor);
    return (
      warning && (
        <p key={actor.id}>
          {name && <strong>{t('sentence', name)} </strong>}
          {t(warning, usedText(actor))}
        </p>
      )
    );
  });
}
