import { signal } from '@preact/signals';
import { connectPort } from '@/lib/platform/ports';
import {
  type Figures,
  type Owner,
  type UnsavedFigures,
  unsavedFiguresPort,
} from '@/lib/storage/figures';

/** Goes up when the fields are to drop what was typed in them. */
export const discards = signal(0);

let unsaved: UnsavedFigures;
let post: ((message: UnsavedFigures) => void) | undefined;

/** A page that is closing can't finish a write, so the worker does. Each call replaces the last. */
export function saveOnClose(owner: Owner, figures: Figures) {
  unsaved = { owner, entries: Object.entries(figures) };
  post ??= connectPort({
    name: unsavedFiguresPort,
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
