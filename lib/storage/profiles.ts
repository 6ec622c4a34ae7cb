import { storage } from 'wxt/utils/storage';
import { updateItem } from '@/lib/platform/lock';

/**
 * By origin, each as JSON text, since Chrome's storage would sort an object's fields out of the
 * order that the user wrote. What is stored is checked again before it is run.
 */
export const storedProfiles = storage.defineItem<Record<string, string>>('local:profiles', {
  version: 1,
  fallback: {},
});

/** One write, so that a profile which moves to another origin is never lost or doubled. */
export const changeProfiles = (change: { drop?: string; add?: Record<string, string> }) =>
  updateItem(storedProfiles, (profiles) => {
    const kept = Object.entries(profiles).filter(([origin]) => origin !== change.drop);
    return { ...Object.fromEntries(kept), ...change.add };
  });
