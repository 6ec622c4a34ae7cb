import { minute } from './time';
import type { Figure, Totals } from './totals';

export const budgetNames = ['costUsd', 'tokens', 'minutes', 'subagents'] as const;

export type BudgetName = (typeof budgetNames)[number];

/** The most that a task may use. A figure that is absent has no limit. */
export type Budget = Partial<Record<BudgetName, number>>;

/** What an app must report for each to be enforced. Unstick measures time itself. */
export const figureOf: Partial<Record<BudgetName, Figure>> = {
  costUsd: 'cost',
  tokens: 'tokens',
  subagents: 'subagents',
};

/** What a task has used: a prompt's run, and the runs that went on from it unasked. */
export interface TaskTotals extends Totals {
  /** Moved on by the time that doesn't count, such as waiting for the user. */
  startedAt: number;
  /** Since when its clock stands still. */
  pausedAt?: number;
}

export const elapsedMs = ({ startedAt, pausedAt }: TaskTotals, now: number) =>
  Math.max(0, (pausedAt ?? now) - startedAt);

/** Totals in a budget's units. */
export const usedOf = (totals: TaskTotals, now: number): Record<BudgetName, number> => ({
  costUsd: totals.cost ?? 0,
  tokens: totals.tokens ?? 0,
  minutes: elapsedMs(totals, now) / minute,
  subagents: totals.subagents ?? 0,
});

/** How a task stands against one figure of its budget. */
export interface Limit {
  name: BudgetName;
  limit: number;
  /** `uncounted`: the model has answered, and the app gave no such figure for it. */
  level: 'over' | 'near' | 'within' | 'uncounted';
}

const warningShare = 0.8;
/** Ten steps at $0.10 add up to a little less than $1. */
const roundingError = 1e-9;

function levelOf(name: BudgetName, share: number, hasAnswered: boolean): Limit['level'] {
  // A subagent counts from its start, and the last one that is allowed must be able to finish.
  if (name === 'subagents' ? share > 1 : share >= 1 - roundingError) return 'over';
  if (share >= warningShare - roundingError) return 'near';
  const isUsage = name === 'costUsd' || name === 'tokens';
  return isUsage && hasAnswered && share === 0 ? 'uncounted' : 'within';
}

export function limitsOf(budget: Budget, totals: TaskTotals, now: number): Limit[] {
  const used = usedOf(totals, now);
  const hasAnswered = Boolean(totals.steps || totals.tokens);
  return budgetNames.flatMap((name) => {
    const limit = budget[name];
    return limit ? { name, limit, level: levelOf(name, used[name] / limit, hasAnswered) } : [];
  });
}

/** The figure that the user must be warned of, if any. */
export const nearestLimit = (limits: Limit[] = []) =>
  limits.find(({ level }) => level === 'over') ?? limits.find(({ level }) => level === 'near');
