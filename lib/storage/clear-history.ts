import type { WxtStorageItem } from 'wxt/utils/storage';
import { updateItem } from '@/lib/platform/lock';
import { type HistoryEntry, historyLength, storedHistory } from './history';
import { type StoredLogEntry, storedLog } from './log';

export interface Cleared {
  history: HistoryEntry[];
  log: StoredLogEntry[];
}

async function takeAll<Entry>(item: WxtStorageItem<Entry[], Record<string, unknown>>) {
  let taken: Entry[] = [];
  await updateItem(item, (entries) => {
    taken = entries;
    return [];
  });
  return taken;
}

/** Empties the history and the log, and resolves to what they held. */
export const clearHistory = async (): Promise<Cleared> => ({
  history: await takeAll(storedHistory),
  log: await takeAll(storedLog),
});

/** Puts back what was cleared, and keeps what has been added since. */
export async function restoreHistory({ history, log }: Cleared) {
  await updateItem(storedHistory, (newer) => [...newer, ...history].slice(0, historyLength));
  await updateItem(storedLog, (newer) => [...log, ...newer]);
}
