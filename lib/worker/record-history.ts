import { addToHistory, noteAppVersion } from '../history/history';
import { seenSites } from '../settings/sites';
import { clip } from '../text';
import type { Observer } from '../watch/hub';
import { leadOf } from '../watch/lead';
import { privateStore } from '../watch/view';
import type { Watcher } from '../watch/watcher';

const sitesKept = 30;
const versions = new WeakMap<Watcher, Promise<string | undefined>>();
const noted = new WeakSet<Watcher>();

/** Asked once a watcher, and only when there is something to report. */
function versionOf(watcher: Watcher) {
  const version =
    versions.get(watcher) ??
    watcher
      .connection()
      .then(async (connection) => clip((await connection.version?.()) ?? '', 60) || undefined)
      .catch(() => undefined);
  versions.set(watcher, version);
  return version;
}

async function noteSite({ address: { origin, backend } }: Watcher) {
  const { [origin]: _before, ...others } = await seenSites.getValue();
  const sites = [...Object.entries(others), [origin, backend]];
  await seenSites.setValue(Object.fromEntries(sites.slice(-sitesKept)));
}

/** Keeps the local log and the list of servers. Nothing of a private window goes in either. */
export const recordHistory: Observer = {
  changed(watcher) {
    if (noted.has(watcher) || watcher.address.store === privateStore) return;
    noted.add(watcher);
    void noteSite(watcher);
  },

  async news(kind, session, watcher) {
    if (kind === 'followed-end' || watcher.address.store === privateStore) return;
    const { state, why, call } = leadOf(session).finding;
    const receipt = kind === 'receipt' ? session.receipt : undefined;
    const blocker = receipt?.call ?? call;
    const id = crypto.randomUUID();
    await addToHistory({
      id,
      at: Date.now(),
      origin: watcher.address.origin,
      app: watcher.appName,
      title: session.title,
      state,
      why,
      call: blocker && { tool: blocker.tool, args: blocker.args },
      timeline: session.timeline,
      receipt: receipt && { ...receipt, consent: undefined },
    });
    // Added afterwards, so that the entry doesn't depend on a server that may be hung.
    const version = await versionOf(watcher);
    if (version) await noteAppVersion(id, version);
  },
};
