import { storage } from 'wxt/utils/storage';
import type { State } from '../session/states';
import type { Receipt } from '../stop/plan';
import { takingTurns } from '../taking-turns';
import type { Moment } from '../watch/view';

export const historyLength = 200;

/** An incident, or with a receipt, the end of an order. */
export interface HistoryEntry {
  id: string;
  at: number;
  origin: string;
  app: string;
  appVersion?: string;
  title: string;
  state: State;
  why?: string;
  call?: { tool: string; args: string };
  timeline: Moment[];
  receipt?: Receipt;
}

/** Newest first. */
export const storedHistory = storage.defineItem<HistoryEntry[]>('local:history', {
  version: 1,
  fallback: [],
});

const inTurn = takingTurns();

const change = (edit: (entries: HistoryEntry[]) => HistoryEntry[]) =>
  inTurn(async () => storedHistory.setValue(edit(await storedHistory.getValue())));

export const addToHistory = (entry: HistoryEntry) =>
  change((entries) => [entry, ...entries].slice(0, historyLength));

export const noteAppVersion = (id: string, appVersion: string) =>
  change((entries) => entries.map((entry) => (entry.id === id ? { ...entry, appVersion } : entry)));
