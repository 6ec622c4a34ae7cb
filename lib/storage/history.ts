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
  receipt?: Receipt;
  /** The fault on which auto-stop gave up carrying on. */
  gaveUpOn?: Fault;
  /** The fingerprint of its user, while another is signed in to its server. */
  otherUser?: string;
}

export const isShown = ({ otherUser }: HistoryEntry) => otherUser === undefined;

/** What only the action itself needed is left out, and so is any text that the user typed for it. */
export function toStoredReceipt(receipt: Receipt): Receipt {
  const { consent: _consent, remarksOnceEnded: _later, leftovers: _leftovers, ...kept } = receipt;
  const { input: _input, ...request } = receipt.request;
  return { ...kept, request, steps: receipt.steps.map(({ result: _result, ...step }) => step) };
}

interface ReceiptV1 extends Omit<Receipt, 'request' | 'steps'> {
  order?: ActionRequest;
  trouble?: Failure;
  steps: (StepRecord & { trouble?: Failure })[];
  automatic?: boolean;
  consented?: boolean;
}

function receiptFromV1(stored: ReceiptV1) {
  const { order, trouble, steps, automatic, consented, ...same } = stored;
  // A page and the worker may both migrate, so the second finds the work done.
  if (!order) return stored;
  return {
    ...same,
    request: order,
    failure: trouble,
    steps: steps.map(({ trouble, ...step }) => ({ ...step, failure: trouble })),
    policy: automatic ? (order.action === 'stop' ? 'auto-stop' : 'carry-on') : undefined,
    // Version 1 doesn't say which. Only the companion's install asked.
    consentedSteps: consented ? ['install'] : undefined,
  };
}

/** Newest first. */
export const storedHistory = storage.defineItem<HistoryEntry[]>('local:history', {
  version: 2,
  fallback: [],
  migrations: {
    2: (entries: { receipt?: ReceiptV1 }[]) =>
      entries.map((entry) => ({
        ...entry,
        receipt: entry.receipt && receiptFromV1(entry.receipt),
      })),
  },
});

export const addToHistory = (entry: HistoryEntry) =>
  updateItem(storedHistory, (entries) => [entry, ...entries].slice(0, historyLength));

/** Hides a server's entries until the user who has left returns, and shows those of the next. */
export const switchHistory = (origin: string, { from, to }: { from: string; to: string }) =>
  updateItem(storedHistory, (entries) =>
    entries.map((entry) => {
      if (entry.origin !== origin) return entry;
      const owner = entry.otherUser ?? from;
      return { ...entry, otherUser: owner === to ? undefined : owner };
    }),
  );

export const noteAppVersion = (id: string, appVersion: string) =>
  updateItem(storedHistory, (entries) =>
    entries.map((entry) => (entry.id === id ? { ...entry, appVersion } : entry)),
  );
