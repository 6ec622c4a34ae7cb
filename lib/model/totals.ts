/**
 * What one run has used so far, with all its subagents, running or finished. A run begins at a
 * prompt. The supervisor adds up a run and its automatic Continues, so a backend must not.
 *
 * A figure that the app doesn't tell is absent, never 0. Within a run, figures only grow.
 */
export interface Totals {
  /** When the run began, if that is known. */
  startedAt?: number;
  /** Replies of the model. */
  steps?: number;
  /** All that the provider counted: input, output, reasoning, and the cache's reads and writes. */
  tokens?: number;
  /** In US dollars, by the app's own prices. Apps report 0 for a model with no price: pass that on. */
  cost?: number;
  /** How many were started, at any depth. */
  subagents?: number;
  /** Counting began late, or a part could not be read. The figures are then shown as "at least". */
  isPartial?: boolean;
  /**
   * `tokens` and `cost` are the whole session's, as the app keeps no finer count. Report them at
   * rest too: the supervisor takes off what they were before the run.
   */
  isOfSession?: boolean;
}

export const figures = ['steps', 'tokens', 'cost', 'subagents'] as const;

/** What a backend's `meta.reports` lists. Time is not among them, as Unstick has its own clock. */
export type Figure = (typeof figures)[number];

/** A figure is absent from the sum only if every part lacks it. The earliest start counts. */
export function addTotals(...parts: (Totals | undefined)[]): Totals {
  const known = (key: Figure | 'startedAt') => parts.flatMap((part) => part?.[key] ?? []);
  const sum: Totals = {};
  for (const figure of figures) {
    if (known(figure).length) sum[figure] = known(figure).reduce((a, b) => a + b);
  }
  if (known('startedAt').length) sum.startedAt = Math.min(...known('startedAt'));
  if (parts.some((part) => part?.isPartial)) sum.isPartial = true;
  return sum;
}

/** What a subagent adds to its parent's totals: itself, and all that it has used. */
export const asSubagent = (totals: Totals | undefined): Totals =>
  addTotals({ ...totals, startedAt: undefined }, { subagents: 1 });
