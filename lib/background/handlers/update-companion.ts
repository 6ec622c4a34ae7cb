import { logFailure } from '@/lib/platform/log';
import type { Watcher } from '@/lib/watch/watcher';

/** A tab may ask for this too, so it never installs where there is nothing to update. */
export async function updateCompanion(watcher: Watcher) {
  try {
    const { companion } = await watcher.connection();
    if (companion?.notice?.offersUpdate) await companion.install();
    watcher.poller.pollNow();
    return undefined;
  } catch (error) {
    return logFailure('companion update', error);
  }
}
