import browser from 'webextension-polyfill';
import type { Hub } from '../watch/hub';
import { stopTargetOf } from '../watch/lead';
import { giveOrder } from '../watch/orders';
import { orderFor } from '../watch/view';

/** Force-stops the session in the current tab, unless the user would have to choose an actor. */
export function obeyShortcut(ready: Promise<Hub>) {
  browser.commands.onCommand.addListener(async (command, tab) => {
    if (command !== 'force-stop' || tab?.id === undefined) return;
    for (const watcher of (await ready).watchers.values()) {
      const sessionId = watcher.tabs.sessionIn(tab.id);
      const session = sessionId === undefined ? undefined : watcher.sessionView(sessionId);
      const actor = session && stopTargetOf(session);
      if (actor) void giveOrder(watcher, orderFor('stop', session, actor));
    }
  });
}
