import type { BudgetName } from '@/lib/model/budget';
import { readBudget } from '../common/typed-budgets';
import type { Checked, Typed } from './times';

/** An emptied field takes its limit away, or on a site goes back to the overall one. */
export function checkBudget(typed: Typed): Checked {
  const checked: Checked = { accepted: {}, refused: {} };
  for (const [name, text] of Object.entries(typed) as [BudgetName, string][]) {
    const value = text.trim() === '' ? undefined : readBudget(name, text);
    if (typeof value === 'object') checked.refused[name] = value;
    else checked.accepted[name] = value;
  }
  return checked;
}
