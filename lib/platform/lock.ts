import type { WxtStorageItem } from 'wxt/utils/storage';

/**
 * Runs tasks of one name one after another, across the worker, the popup and the options. Not for
 * content scripts, whose locks are the page's.
 */
export const withLock = <Result>(name: string, task: () => Promise<Result>) =>
  navigator.locks.request(name, task);

/** Changes what is stored now, so that no change undoes another. Resolves to the new value. */
export const updateItem = <Value>(
  item: WxtStorageItem<Value, Record<string, unknown>>,
  change: (value: Value) => Value,
) =>
  withLock(item.key, async () => {
    const value = change(await item.getValue());
    await item.setValue(value);
    return value;
  });
