import { storage } from 'wxt/utils/storage';
import type { Decisions } from '@/lib/model/clock';
import type { ServerId } from '@/lib/model/views';
import { updateItem } from '@/lib/platform/lock';

/** What must outlive a watcher, and the browser: ids and times only. */
export interface ServerMemory {
  /** The sessions that were busy, and by actor what the user decided about their runs. */
  sessions: Record<string, Record<string, Decisions>>;
  /** When auto-stop acted, within the last hour. */
  autoStops: number[];
  /** The early ends that are no longer news, and since when. */
  closedEnds?: Record<string, number>;
}

export type BusyServers = Record<string, ServerMemory & { id: ServerId }>;

/** By key. Never a private window's. */
export const busyServers = storage.defineItem<BusyServers>('local:busyServers', {
  version: 1,
  fallback: {},
});

export const setBusyServer = (key: string, server: BusyServers[string] | undefined) =>
  updateItem(busyServers, ({ [key]: _before, ...others }) =>
    server ? { ...others, [key]: server } : others,
  );
