import { storage } from 'wxt/utils/storage';

/**
 * By origin, each as JSON text, since Chrome's storage would sort an object's fields out of the
 * order that the user wrote. What is stored is checked again before it is run.
 */
export const storedProfiles = storage.defineItem<Record<string, string>>('local:profiles', {
  version: 1,
  fallback: {},
});

/** One write, so that a profile which moves to another origin is never lost or doubled. */
export async function changeProfiles(change: { drop?: string; add?: Record<string, string> }) {
  const kept = Object.entries(await storedProfiles.getValue()).filter(([at]) => at !== change.drop);
  await storedProfiles.setValue({ ...Object.fromEntries(kept), ...change.add });
}
