import { fakeBrowser } from 'wxt/testing/fake-browser';

const copy = (value) => JSON.parse(JSON.stringify(value));

function storageArea() {
  let items = {};
  const listeners = [];
  return {
    onChanged: { addListener: (listener) => listeners.push(listener) },
    get: async (keys) => copy(Object.fromEntries([keys].flat().map((key) => [key, items[key]]))),
    async set(values) {
      const changes = Object.entries(copy(values)).map(([key, newValue]) => [
        key,
        { oldValue: items[key], newValue },
      ]);
      items = { ...items, ...copy(values) };
      for (const listener of listeners) listener(Object.fromEntries(changes));
    },
    async remove(keys) {
      for (const key of [keys].flat()) delete items[key];
    },
    async clear() {
      items = {};
    },
  };
}

/** What a second browser keeps to itself. WXT's fake browser exists only once. */
export function secondProfile() {
  const nothing = async () => {};
  const resetState = () => {};
  return {
    ...fakeBrowser,
    reset() {},
    runtime: { id: 'second', getURL: fakeBrowser.runtime.getURL },
    storage: { local: storageArea(), session: storageArea() },
    alarms: { create: nothing, clear: nothing },
    notifications: { create: nothing, clear: nothing, getAll: async () => ({}), resetState },
    action: {
      setBadgeText: nothing,
      setTitle: nothing,
      setBadgeBackgroundColor: nothing,
      resetState,
    },
  };
}
