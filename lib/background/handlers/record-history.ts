import { privateStore, worstActor } from '@/lib/model/views';
import { addToHistory, noteAppVersion, toStoredReceipt } from '@/lib/storage/history';
import { noteSite } from '@/lib/storage/sites';
import type { Watcher } from '@/lib/watch/watcher';
import type { Observer } from '../registry';

const noted = new WeakSet<Watcher>();

/** Keeps the history and the list of servers. Nothing of a private window goes in either. */
export const recordHistory: Observer = {
  changed(watcher) {
    if (noted.has(watcher) || watcher.id.cookieStore === privateStore) return;
    noted.add(watcher);
    void noteSite(watcher.id.origin, watcher.id.backend);
  },

  async sessionEvent({ kind, session }, watcher) {
    if (
      !['incident', 'failed', 'receipt', 'gave-up'].includes(kind) ||
      watcher.id.cookieStore === privateStore
    )
      return;
    const { state, reason, call } = worstActor(session).diagnosis;
    const receipt = kind === 'receipt' ? session.receipt : undefined;
    const blocker = receipt?.call ?? call;
    const id = crypto.randomUUID();
    await addToHistory({
      id,
      at: Date.now(),
      origin: watcher.id.origin,
      app: watcher.appName,
      title: session.title,
      state,
      why: reason,
      call: blocker && { tool: blocker.tool, args: blocker.args },
      timeline: session.timeline,
      receipt: receipt && toStoredReceipt(receipt),
      gaveUpOn: kind === 'gave-up' ? session.resumable?.fault : undefined,
    });
    // Added afterwards, so that the entry doesn't depend on a server that may be hung.
    const version = await watcher.version.read();
    if (version) await noteAppVersion(id, version);
  },
};
