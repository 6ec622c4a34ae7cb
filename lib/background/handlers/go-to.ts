import browser, { type Tabs } from 'webextension-polyfill';
import type { Destination } from '@/lib/platform/messages';
import { forgetFinished, isOf } from '@/lib/storage/finished';
import type { WatcherRegistry } from '../registry';

/** A copy of a tab keeps its container or private window, and leaves its draft alone. */
async function openTab(url: string, siblingId: number | undefined): Promise<Tabs.Tab> {
  if (siblingId === undefined) return browser.tabs.create({ url });
  const { id } = await browser.tabs.duplicate(siblingId);
  return browser.tabs.update(id, { url, active: true });
}

/** Brings up the tab that shows a session, or else uses one of its app's that holds no draft, or opens one. */
export async function goTo(
  registry: WatcherRegistry,
  { server, origin, sessionId, path = '/' }: Destination,
) {
  const url = new URL(path, origin);
  if (url.origin !== origin) throw new Error(`${url.origin} is not ${origin}`);
  const watcher = registry.watchers.get(server);
  const tabId = sessionId === undefined ? undefined : watcher?.tabs.showing(sessionId);
  const siblingId = watcher?.id.cookieStore === undefined ? undefined : watcher.tabs.ids()[0];
  const spareId = watcher?.tabs.spare();
  const { windowId } = await (tabId !== undefined
    ? browser.tabs.update(tabId, { active: true })
    : spareId !== undefined
      ? browser.tabs.update(spareId, { url: url.href, active: true })
      : openTab(url.href, siblingId));
  if (sessionId) await forgetFinished(isOf(server, sessionId));
  if (windowId !== undefined) await browser.windows.update(windowId, { focused: true });
}
