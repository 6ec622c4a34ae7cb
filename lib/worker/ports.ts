import browser, { type Runtime } from 'webextension-polyfill';
import { overviewPort, type TabUpdate, tabPort } from '../messages';
import { allows } from '../settings/settings';
import type { Hub, Observer } from '../watch/hub';
import type { Presence } from '../watch/tabs';
import type { Watcher } from '../watch/watcher';
import { isOwnPage, placeOf } from './senders';

function post(port: Runtime.Port, message: unknown) {
  try {
    port.postMessage(message);
  } catch {
    // The port has closed, and its `onDisconnect` is on the way.
  }
}

function onClosed(port: Runtime.Port, ready: Promise<Hub>, cleanUp: (hub: Hub) => void) {
  port.onDisconnect.addListener(() => {
    void browser.runtime.lastError;
    void ready.then(cleanUp);
  });
}

function serveTab(port: Runtime.Port, sender: Runtime.MessageSender, ready: Promise<Hub>) {
  const { tabId, ...place } = placeOf(sender);
  const tell = (update: TabUpdate) => post(port, update);
  let watcher: Watcher | undefined;
  let presence: Presence;
  const observer: Observer = {
    changed: (changed) => changed === watcher && tell(changed.view()),
    ended: (ended) => ended === watcher && tell('retire'),
  };

  port.onMessage.addListener(async (message) => {
    const hub = await ready;
    presence = message as Presence;
    if (!allows(hub.settings, place.origin, presence.backend)) return tell('retire');
    if (!watcher) {
      watcher = hub.open({ ...place, backend: presence.backend });
      hub.observers.add(observer);
      if (watcher.ledger.entries.size > 0 || watcher.poller.trouble) tell(watcher.view());
    }
    if (watcher.tabs.set(tabId, presence)) watcher.poller.readAt(Date.now());
  });
  onClosed(port, ready, (hub) => {
    hub.observers.delete(observer);
    if (!watcher) return;
    watcher.tabs.delete(tabId, presence);
    hub.endIfNotNeeded(watcher);
  });
}

function serveOverview(port: Runtime.Port, ready: Promise<Hub>) {
  const observer: Observer = {};
  void ready.then((hub) => {
    const tell = () =>
      post(
        port,
        [...hub.watchers.values()].map((watcher) => watcher.view()),
      );
    hub.observers.add(Object.assign(observer, { changed: tell, ended: tell }));
    tell();
  });
  onClosed(port, ready, (hub) => hub.observers.delete(observer));
}

/** Keeps the tabs and the popup up to date. */
export function servePorts(ready: Promise<Hub>) {
  browser.runtime.onConnect.addListener((port) => {
    const { name, sender } = port;
    if (name === tabPort && sender) serveTab(port, sender, ready);
    if (name === overviewPort && sender && isOwnPage(sender)) serveOverview(port, ready);
  });
}
