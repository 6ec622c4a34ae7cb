import browser from 'webextension-polyfill';
import type { SavedWatcher } from '@/lib/watch/watcher';

// What the next worker needs. Each server has its own item, so that a stop, which saves before it
// sends, never waits for another server's state to be written.

const prefix = 'watcher ';

export async function savedWatchers() {
  const items = Object.entries(await browser.storage.session.get());
  return items.filter(([name]) => name.startsWith(prefix)).map(([, it]) => it as SavedWatcher);
}

export const saveWatcher = (key: string, state: SavedWatcher | undefined) =>
  state
    ? browser.storage.session.set({ [prefix + key]: state })
    : browser.storage.session.remove(prefix + key);
