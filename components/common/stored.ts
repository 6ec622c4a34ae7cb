import { signal } from '@preact/signals';
import type { WxtStorageItem } from 'wxt/utils/storage';

/** A storage item as a signal. It is undefined until the item has been read. */
export function storageSignal<Value>(item: WxtStorageItem<Value, Record<string, unknown>>) {
  const value = signal<Value>();
  item.watch((changed) => {
    value.value = changed;
  });
  void item.getValue().then((first) => {
    value.value ??= first;
  });
  return value;
}
