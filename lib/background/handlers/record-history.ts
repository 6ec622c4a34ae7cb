import { findActor } from '@/lib/model/snapshot';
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

  async entry({ actorId, receipt, hasGivenUp, session }, watcher) {
    if (watcher.id.cookieStore === privateStore) return;
    const actor = findActor(session, actorId) ?? worstActor(session);
    const { state, reason, call } = actor.diagnosis;
    // By the end of an action, the actor may be on its next run.
    const isSameRun =
      !receipt || actor.phase !== 'running' || actor.runId === receipt.request.runId;
    const blocker = receipt ? receipt.call : call;
    const id = crypto.randomUUID();
    await addToHistory({
      id,
      at: Date.now(),
      origin: watcher.id.origin,
      app: watcher.appName,
      title: session.title,
      state,
      why: isSameRun ? reason : undefined,
      call: blocker && { tool: blocker.tool, args: blocker.args },
      timeline: session.timeline,
      receipt: receipt && toStoredReceipt(receipt),
      gaveUpOn: hasGivenUp ? session.continueOffer?.fault : undefined,
    });
    // Added afterwards, so that the entry doesn't depend on a server that may be hung.
    const version = await watcher.version.read();
    if (version) await noteAppVersion(id, version);
  },
};
