import { storage } from 'wxt/utils/storage';
import { digest } from '@/lib/model/digest';
import { keyOf, privateStore, type ServerId } from '@/lib/model/views';
import { updateItem } from '@/lib/platform/lock';

/** By server, a fingerprint of the user who was last signed in. */
const usersIn = (area: 'local' | 'session') =>
  storage.defineItem<Record<string, string>>(`${area}:users`, { version: 1, fallback: {} });
const [users, privateUsers] = [usersIn('local'), usersIn('session')];

/** Resolves to the two fingerprints, if another user was signed in before. */
export async function noteUser(place: Omit<ServerId, 'backend'>, userId: string) {
  const [key, to] = [keyOf(place), digest(userId)];
  let from: string | undefined;
  await updateItem(place.cookieStore === privateStore ? privateUsers : users, (known) => {
    from = known[key];
    return { ...known, [key]: to };
  });
  return from && from !== to ? { from, to } : undefined;
}
