import { storage } from 'wxt/utils/storage';

/** Look after my sessions: auto-stop with Carry on, on every watched server. */
export interface LookAfter {
  /** With none, it is on until it is switched off. */
  until?: number;
}

/** Not among the settings, so that importing those can't switch it on. */
export const storedLookAfter = storage.defineItem<LookAfter | null>('local:lookAfter', {
  version: 1,
  fallback: null,
});

export const isOn = (lookAfter: LookAfter | null | undefined): lookAfter is LookAfter =>
  Boolean(lookAfter) && Date.now() < (lookAfter?.until ?? Number.POSITIVE_INFINITY);
