import { storage } from 'wxt/utils/storage';
import type { ActionRequest, Receipt, StepRecord } from '@/lib/model/action';
import type { Failure } from '@/lib/model/failure';
import type { Fault } from '@/lib/model/fault';
import type { State } from '@/lib/model/states';
import type { TimelineEntry } from '@/lib/model/views';
import { updateItem } from '@/lib/platform/lock';

export const historyLength = 200;

/** An incident, or with a receipt, the end of an action. */
export interface HistoryEntry {
  id: string;
  at: number;
  origin: string;
  app: string;
  appVersion?: string;
  title: string;
  state: State;
  /** The diagnosis's reason. */
  why?: string;
  call?: { tool: string; args: string };
  timeline: TimelineEntry[];
  receipt?: StoredReceipt;
  /** The fault on which auto-stop gave up carrying on. */
  gaveUpOn?: Fault;
  /** The fingerprint of its user, while another is signed in to its server. */
  hiddenUntil?: string;
}

export const isShown = ({ hiddenUntil }: HistoryEntry) => hiddenUntil === undefined;

/** Format 1 has `order` for a receipt's request, and `trouble` for a failure. */
type StoredReceipt = Omit<
  Receipt,
  'request' | 'failure' | 'steps' | 'consent' | 'consentedSteps' | 'remarksOnceEnded' | 'leftovers'
> & {
  order: ActionRequest;
  trouble?: Failure;
  steps: (Omit<StepRecord, 'failure' | 'result'> & { trouble?: Failure })[];
  consented?: boolean;
};

export function toStoredReceipt(receipt: Receipt): StoredReceipt {
  const {
    request,
    failure,
    steps,
    consent: _consent,
    remarksOnceEnded: _later,
    leftovers: _leftovers,
    consentedSteps,
    ...same
  } = receipt;
  return {
    ...same,
    order: request,
    trouble: failure,
    steps: steps.map(({ failure, result: _result, ...step }) => ({ ...step, trouble: failure })),
    consented: consentedSteps && true,
  };
}

export function fromStoredReceipt(stored: StoredReceipt): Receipt {
  const { order, trouble, steps, consented: _consented, ...same } = stored;
  return {
    ...same,
    request: order,
    failure: trouble,
    steps: steps.map(({ trouble, ...step }) => ({ ...step, failure: trouble })),
  };
}

/** Newest first. */
export const storedHistory = storage.defineItem<HistoryEntry[]>('local:history', {
  version: 1,
  fallback: [],
});

/** When the user last dismissed the popup's account of what auto-stop did. */
export const awaySeenAt = storage.defineItem<number>('local:awaySeenAt', {
  version: 1,
  fallback: 0,
});

export const addToHistory = (entry: HistoryEntry) =>
  updateItem(storedHistory, (entries) => [entry, ...entries].slice(0, historyLength));

/** Hides a server's entries until the user who has left returns, and shows those of the next. */
export const switchHistory = (origin: string, { from, to }: { from: string; to: string }) =>
  updateItem(storedHistory, (entries) =>
    entries.map((entry) => {
      if (entry.origin !== origin) return entry;
      const owner = entry.hiddenUntil ?? from;
      return { ...entry, hiddenUntil: owner === to ? undefined : owner };
    }),
  );

export const noteAppVersion = (id: string, appVersion: string) =>
  updateItem(storedHistory, (entries) =>
    entries.map((entry) => (entry.id === id ? { ...entry, appVersion } : entry)),
  );
