import { type Message, msg } from '@/lib/model/message';
import type { FigureName, Figures, TimeName } from '@/lib/storage/figures';
import { longestS } from '@/lib/storage/thresholds';

/** The text of the fields that the user has typed in. */
export type Typed = Partial<Record<FigureName, string>>;

export interface Checked {
  /** What may be saved. */
  accepted: Figures;
  refused: Partial<Record<FigureName, Message>>;
}

/** Checks fields together, so that Slow and Stuck can be moved past each other in either order. */
export function checkTimes(typed: Typed, saved: Figures, inherited?: Figures): Checked {
  const accepted: Figures = {};
  const refused: Checked['refused'] = {};
  for (const [name, text] of Object.entries(typed) as [TimeName, string][]) {
    const entry = text.normalize('NFKC').trim();
    const seconds = /^\d+$/.test(entry) ? Number(entry) : 0;
    if (entry === '' && inherited) accepted[name] = undefined;
    else if (seconds >= 1 && seconds <= longestS) accepted[name] = seconds;
    else refused[name] = msg('options_not_seconds', longestS);
  }

  // An inherited Slow is no obstacle: it gives way to a shorter Stuck.
  const { slowS, stuckS = inherited?.stuckS } = { ...saved, ...accepted };
  const isOutOfOrder = slowS !== undefined && stuckS !== undefined && slowS > stuckS;
  if (!isOutOfOrder || 'autoStopS' in typed) return { accepted, refused };
  for (const name of Object.keys(accepted) as TimeName[]) {
    if (accepted[name] !== saved[name]) refused[name] = msg('options_slow_too_long', slowS, stuckS);
  }
  return { accepted: {}, refused };
}
