import { signal } from '@preact/signals';
import { changeSettings, changeTool } from '@/lib/storage/settings';
import { changeSite } from '@/lib/storage/sites';
import type { Times } from './times';

/** Whose times they are. With neither, they are the overall ones. */
export interface Owner {
  site?: string;
  tool?: string;
}

const unsavedKey = 'unsavedTimes';

/** Goes up when the fields are to drop what was typed in them. */
export const discards = signal(0);

/** As entries, since JSON would leave out a field that was emptied. */
const serialize = (owner: Owner, times: Times) => JSON.stringify([owner, Object.entries(times)]);

/** A page that is unloading can't finish a write, so the next load of this tab does. */
export function saveAfterReload(owner: Owner, times: Times) {
  if (Object.keys(times).length === 0) sessionStorage.removeItem(unsavedKey);
  else sessionStorage.setItem(unsavedKey, serialize(owner, times));
}

export async function saveTimes(owner: Owner, times: Times) {
  if (owner.site !== undefined) await changeSite(owner.site, times);
  else if (owner.tool !== undefined) await changeTool(owner.tool, times);
  else await changeSettings((all) => ({ ...all, thresholds: { ...all.thresholds, ...times } }));
  if (sessionStorage.getItem(unsavedKey) === serialize(owner, times)) {
    sessionStorage.removeItem(unsavedKey);
  }
}

/** Saves what was being typed when the page was reloaded. */
export async function saveLeftOver() {
  const json = sessionStorage.getItem(unsavedKey);
  if (!json) return;
  const [owner, entries]: [Owner, [string, number | null][]] = JSON.parse(json);
  await saveTimes(owner, Object.fromEntries(entries.map(([name, it]) => [name, it ?? undefined])));
}

export function discardTyped() {
  sessionStorage.removeItem(unsavedKey);
  discards.value++;
}
