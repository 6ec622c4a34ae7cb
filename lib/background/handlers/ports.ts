import browser, { type Runtime } from 'webextension-polyfill';
import type { Presence } from '@/lib/model/presence';
import { overviewPort, type TabUpdate, tabPort } from '@/lib/platform/ports';
import { forgetFinished, isOf } from '@/lib/storage/finished';
import { allows } from '@/lib/storage/settings';
import type { Watcher } from '@/lib/watch/watcher';
import type { Observer, WatcherRegistry } from '../registry';
import { isOwnPage, placeOf } from './senders';
import { followUser, replacedWatchers } from './user-change';

function post(port: Runtime.Port, message: unknown) {
  try {
    port.postMessage(message);
  } catch {
    // The port has closed, and its `onDisconnect` is on the way.
  }
}

function onClosed(
  port: Runtime.Port,
  ready: Promise<WatcherRegistry>,
  cleanUp: (registry: WatcherRegistry) => void,
) {
  port.onDisconnect.addListener(() => {
    void browser.runtime.lastError;
    void ready.then(cleanUp);
  });
}

function serveTab(
  port: Runtime.Port,
  sender: Runtime.MessageSender,
  ready: Promise<WatcherRegistry>,
) {
  const { tabId, ...place } = placeOf(sender);
  const tell = (update: TabUpdate) => post(port, update);
  const lender = () => tell('report');
  let watcher: Watcher | undefined;
  let presence: Presence;
  const observer: Observer = {
    changed: (changed) => changed === watcher && tell(changed.view()),
    ended(ended) {
      if (ended !== watcher) return;
      if (!replacedWatchers.has(ended)) return tell('retire');
      watcher = undefined;
      tell('report');
    },
  };

  port.onMessage.addListener(async (message) => {
    const registry = await ready;
    const { credentials, ...shown } = message as Presence;
    const newUser = shown.user !== presence?.user && shown.user;
    presence = shown;
    if (!allows(registry.settings, place.origin, presence.backend)) return tell('retire');
    if (!watcher) {
      watcher = registry.open({ ...place, backend: presence.backend }, presence.loadedAt);
      if (!watcher) return tell('retire');
      registry.observers.add(observer);
      const view = watcher.view();
      if (view.sessions.length > 0 || view.failure) tell(view);
    }
    if (newUser) void followUser(registry, place, newUser);
    if (credentials) watcher.credentials.offer(lender, credentials);
    watcher.noteTab(tabId, presence);
    const { sessionId } = presence;
    if (sessionId && watcher.tabs.isLookingAt(sessionId))
      void forgetFinished(isOf(watcher.key, sessionId));
  });
  onClosed(port, ready, (registry) => {
    registry.observers.delete(observer);
    if (!watcher) return;
    watcher.tabs.delete(tabId, presence);
    watcher.credentials.removeLender(lender);
    // Only a tab can use the login of a container or a private window.
    if (place.cookieStore) watcher.credentials.dropIfUnattended();
    registry.endIfNotNeeded(watcher);
  });
}

function serveOverview(port: Runtime.Port, ready: Promise<WatcherRegistry>) {
  const observer: Observer = {};
  void ready.then((registry) => {
    const tell = () =>
      post(
        port,
        [...registry.watchers.values()].map((watcher) => watcher.view()),
      );
    registry.observers.add(Object.assign(observer, { changed: tell, ended: tell }));
    tell();
    for (const { isNeeded, poller } of registry.watchers.values()) if (!isNeeded) poller.pollNow();
  });
  onClosed(port, ready, (registry) => registry.observers.delete(observer));
}

/** Keeps the tabs and the popup up to date. */
export function handlePorts(ready: Promise<WatcherRegistry>) {
  browser.runtime.onConnect.addListener((port) => {
    const { name, sender } = port;
    if (name === tabPort && sender) serveTab(port, sender, ready);
    if (name === overviewPort && sender && isOwnPage(sender)) serveOverview(port, ready);
  });
}
