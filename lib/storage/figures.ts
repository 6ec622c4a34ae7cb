import type { BudgetName } from '@/lib/model/budget';
import { changeSettings, changeTool } from './settings';
import { changeTimes, updateSite } from './sites';

export type TimeName = 'slowS' | 'stuckS' | 'autoStopS';
export type FigureName = TimeName | BudgetName;

/** The numbers that the user types in the options. An undefined one is a field that was emptied. */
export type Figures = Partial<Record<FigureName, number>>;

/** Whose figures they are. With no site or tool, they are the overall ones. */
export interface Owner {
  site?: string;
  tool?: string;
  isBudget?: boolean;
}

export function saveFigures({ site, tool, isBudget }: Owner, figures: Figures) {
  if (isBudget) {
    const withBudget = <Kind extends { budget?: Figures }>(owner: Kind) => ({
      ...owner,
      budget: { ...owner.budget, ...figures },
    });
    return site === undefined ? changeSettings(withBudget) : updateSite(site, withBudget);
  }
  if (site !== undefined) return changeTimes(site, figures);
  if (tool !== undefined) return changeTool(tool, figures);
  return changeSettings((all) => ({ ...all, thresholds: { ...all.thresholds, ...figures } }));
}

/** The options send `UnsavedFigures` on this port. The worker saves the last when the page closes. */
export const unsavedFiguresPort = 'unsaved-figures';

export interface UnsavedFigures {
  owner: Owner;
  /** As entries, since JSON would leave out a field that was emptied. */
  entries: [name: string, value: number | null][];
}
