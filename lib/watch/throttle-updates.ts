import type { Session } from '@/lib/model/snapshot';
import { second } from '@/lib/model/time';
import type { Host } from './backend';

/** A stream's events come in bursts, and tokens and output many times a second. */
const delaysMs = { change: 100, output: 2 * second };

/** Makes a `Host.update`, which builds snapshots once for all the events of a burst. */
export function throttleUpdates(
  apply: (sessions: Session[]) => void,
  onError: (error: unknown) => void,
  signal: AbortSignal,
): Host['update'] {
  let pending: { dueAt: number; timer: ReturnType<typeof setTimeout> } | undefined;
  let newest: Parameters<Host['update']>[0];

  async function flush() {
    pending = undefined;
    try {
      if (!signal.aborted) apply(await newest());
    } catch (error) {
      onError(error);
    }
  }

  return (snapshots, kind) => {
    newest = snapshots;
    const dueAt = Date.now() + delaysMs[kind];
    if (pending && pending.dueAt <= dueAt) return;
    clearTimeout(pending?.timer);
    pending = { dueAt, timer: setTimeout(flush, delaysMs[kind]) };
  };
}
