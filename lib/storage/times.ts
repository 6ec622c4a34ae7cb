import { changeSettings, changeTool, type Site } from './settings';
import { changeSite } from './sites';

export type TimeName = 'slowS' | 'stuckS' | 'autoStopS';

/** In seconds. An undefined value is a field that was emptied, to inherit. */
export type Times = Pick<Site, TimeName>;

/** Whose times they are. With neither, they are the overall ones. */
export interface Owner {
  site?: string;
  tool?: string;
}

export function saveTimes(owner: Owner, times: Times) {
  if (owner.site !== undefined) return changeSite(owner.site, times);
  if (owner.tool !== undefined) return changeTool(owner.tool, times);
  return changeSettings((all) => ({ ...all, thresholds: { ...all.thresholds, ...times } }));
}

/** The options send `UnsavedTimes` on this port. The worker saves the last when the page closes. */
export const unsavedTimesPort = 'unsaved-times';

export interface UnsavedTimes {
  owner: Owner;
  /** As entries, since JSON would leave out a field that was emptied. */
  entries: [name: string, seconds: number | null][];
}
