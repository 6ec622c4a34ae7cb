import browser from 'webextension-polyfill';
import { stateName, t } from '../i18n';
import { findActor } from '../session/snapshot';
import type { Settings } from '../settings/settings';
import type { News } from '../watch/dossier';
import type { Hub } from '../watch/hub';
import { leadOf } from '../watch/lead';
import type { SessionView } from '../watch/view';
import type { Watcher } from '../watch/watcher';
import { type Destination, goTo } from './go-to';

/** A notification may outlive the worker, so its id is all that a click needs. */
const idOf = ({ key, address }: Watcher, { id, path }: SessionView) =>
  JSON.stringify({
    server: key,
    origin: address.origin,
    sessionId: id,
    path,
  } satisfies Destination);

/** Names the tool at most. Arguments and questions may hold secrets, and lock screens show these. */
function headline(kind: News, session: SessionView, { notify }: Settings) {
  if (kind === 'followed-end') {
    const actor = findActor(session, session.followedEnd?.actorId);
    return t('notify_ended', stateName(actor?.finding.state ?? session.state));
  }
  if (kind !== 'incident') return undefined;
  if (session.state === 'needs-you' && notify.needsYou) return t('notify_needs_you');
  if (session.state !== 'stuck' || !notify.stuck) return undefined;
  const tool = leadOf(session).finding.call?.tool;
  return tool ? t('notify_stuck_in', tool) : t('notify_stuck');
}

/** Brings the user back when a session that they aren't looking at calls for them. */
export function notifyOfNews(ready: Promise<Hub>) {
  browser.notifications.onClicked.addListener(async (id) => {
    await browser.notifications.clear(id);
    await goTo(await ready, JSON.parse(id));
  });

  void ready.then((hub) => {
    const alarms = new Map<string, { watcher: Watcher; sessionId: string }>();
    hub.observers.add({
      news(kind, session, watcher) {
        const title = headline(kind, session, hub.settings);
        if (!title || watcher.tabs.isLookingAt(session.id)) return;
        const id = idOf(watcher, session);
        if (kind === 'incident') alarms.set(id, { watcher, sessionId: session.id });
        const lines = [
          // Linux shows notifications as markup.
          session.title.replaceAll('<', '‹').replaceAll('>', '›'),
          `${watcher.appName} · ${new URL(watcher.address.origin).host}`,
          ...(session.autoStopAt === undefined ? [] : [t('notify_auto_stop')]),
        ];
        const iconUrl = browser.runtime.getURL('icon/128.png');
        void browser.notifications.create(id, {
          type: 'basic',
          iconUrl,
          title,
          message: lines.join('\n'),
        });
      },
      changed() {
        for (const [id, { watcher, sessionId }] of alarms) {
          if (watcher.ledger.dossier(sessionId).incident) continue;
          alarms.delete(id);
          void browser.notifications.clear(id);
        }
      },
    });
  });
}
