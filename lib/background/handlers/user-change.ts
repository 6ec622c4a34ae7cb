import { keyOf, privateStore, type ServerId } from '@/lib/model/views';
import { forgetFinished, isOf } from '@/lib/storage/finished';
import { switchHistory } from '@/lib/storage/history';
import { noteUser } from '@/lib/storage/users';
import type { Watcher } from '@/lib/watch/watcher';
import type { WatcherRegistry } from '../registry';

/** These were ended with their user. Their tabs stay, and get a new one. */
export const replacedWatchers = new WeakSet<Watcher>();

/** A page has named its user. If that is another than before, nothing of the first is shown again. */
export async function followUser(
  registry: WatcherRegistry,
  place: Omit<ServerId, 'backend'>,
  userId: string,
) {
  const change = await noteUser(place, userId);
  if (!change) return;
  const key = keyOf(place);
  const watcher = registry.watchers.get(key);
  registry.forgetBusy((id) => keyOf(id) === key);
  if (watcher) {
    replacedWatchers.add(watcher);
    registry.end(watcher);
  }
  await forgetFinished(isOf(key));
  if (place.cookieStore !== privateStore) await switchHistory(place.origin, change);
}
