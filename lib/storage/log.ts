import { storage } from 'wxt/utils/storage';
import { updateItem } from '@/lib/platform/lock';
import type { LogEntry } from '@/lib/platform/log';

const logLength = 50;

export interface StoredLogEntry extends LogEntry {
  /** How often it has happened. `at` is the last time. */
  count: number;
}

/** Oldest first. */
export const storedLog = storage.defineItem<StoredLogEntry[]>('local:log', {
  version: 1,
  fallback: [],
});

/** Repeats are counted, so that a night's outage doesn't push everything else out. */
export const addToLog = (entry: LogEntry) =>
  updateItem(storedLog, (entries) => {
    const earlier = entries.find(({ text }) => text === entry.text);
    const others = entries.filter((other) => other !== earlier);
    return [...others, { ...entry, count: (earlier?.count ?? 0) + 1 }].slice(-logLength);
  });
