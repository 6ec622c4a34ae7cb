import { signal } from '@preact/signals';
import { connectPort } from '@/lib/platform/ports';
import { type Owner, type Times, type UnsavedTimes, unsavedTimesPort } from '@/lib/storage/times';

/** Goes up when the fields are to drop what was typed in them. */
export const discards = signal(0);

let unsaved: UnsavedTimes;
let post: ((message: UnsavedTimes) => void) | undefined;

/** A page that is closing can't finish a write, so the worker does. Each call replaces the last. */
export function saveOnClose(owner: Owner, times: Times) {
  unsaved = { owner, entries: Object.entries(times) };
  post ??= connectPort({
    name: unsavedTimesPort,
    signal: new AbortController().signal,
    onOpen: () => post?.(unsaved),
    onUpdate() {},
  });
  post(unsaved);
}

export const saveNothingOnClose = () => saveOnClose({}, {});

export function discardTyped() {
  saveNothingOnClose();
  discards.value++;
}
