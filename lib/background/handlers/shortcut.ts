import browser from 'webextension-polyfill';
import { findActor } from '@/lib/model/snapshot';
import { requestFor, stopTargetOf } from '@/lib/model/views';
import type { WatcherRegistry } from '../registry';

/** Force-stops what the current tab shows, unless the user would have to choose an actor. */
export function handleShortcut(ready: Promise<WatcherRegistry>) {
  browser.commands.onCommand.addListener(async (command, tab) => {
    if (command !== 'force-stop' || tab?.id === undefined) return;
    for (const watcher of (await ready).watchers.values()) {
      const { sessionId, actorId } = watcher.tabs.get(tab.id) ?? {};
      const session = sessionId === undefined ? undefined : watcher.sessions.view(sessionId);
      const actor = session && (findActor(session, actorId) ?? stopTargetOf(session));
      if (actor?.phase !== 'running' || !session) continue;
      const request = requestFor('stop', session, actor);
      watcher.sessions.dispatch(session.id, { type: 'request', request });
    }
  });
}
