import browser from 'webextension-polyfill';
import { delay } from '@/lib/model/time';
import type { SessionView } from '@/lib/model/views';
import { failureText, t } from '@/lib/platform/i18n';
import { withLock } from '@/lib/platform/lock';
import type { Destination } from '@/lib/platform/messages';
import { isOn } from '@/lib/storage/look-after';
import type { Notice } from '@/lib/supervisor/events';
import type { News, Watcher } from '@/lib/watch/watcher';
import { headlineOf, outlookText, serverName, sessionName } from '../notice-text';
import type { WatcherRegistry } from '../registry';
import { goTo } from './go-to';

/** Firefox may show none of several notifications that are made at once. */
const gapMs = 500;

/** A session has one, which each notice replaces. It may outlive the worker, so a click needs only this. */
const idOf = ({ key, id }: Watcher, session?: SessionView) =>
  JSON.stringify({
    server: key,
    origin: id.origin,
    sessionId: session?.id,
    path: session?.path,
  } satisfies Destination);

/** Whoever sets a budget has asked to hear of it. */
const isOfBudget = ({ kind, session }: News<Notice>) =>
  kind.includes('budget') || (kind === 'action-failed' && session.receipt?.policy === 'budget');

const isSuccess = ({ kind }: Notice) => kind === 'carried-on' || kind === 'ended';

function isWanted(notice: News<Notice>, { settings: { notify }, lookAfter }: WatcherRegistry) {
  if (notice.wasAskedFor || isOfBudget(notice)) return true;
  if (isSuccess(notice) && isOn(lookAfter)) return false;
  if (notice.kind === 'ended') return notify.finished;
  return notice.kind === 'needs-you' ? notify.needsYou : notify.stuck;
}

/** Whether a session's incident goes on; or with no session, the server's outage. */
const stillHolds = (watcher: Watcher, sessionId?: string) => () =>
  !watcher.signal.aborted &&
  (sessionId ? watcher.sessions.hasTrouble(sessionId) : watcher.view().failure !== undefined);

/** Linux shows notifications as markup. */
const asText = (line: string) => line.replaceAll('<', '‹').replaceAll('>', '›');

/** Brings the user back when a session or a server that they aren't looking at calls for them. */
export function handleNotifications(ready: Promise<WatcherRegistry>) {
  /** By notification, whether it still applies. It is withdrawn once it does not. */
  const active = new Map<string, () => boolean>();

  function show(id: string, title: string, lines: (string | undefined)[], holds?: () => boolean) {
    if (holds) active.set(id, holds);
    else active.delete(id);
    void withLock('notifications', async () => {
      if (holds?.() === false) return;
      await browser.notifications.create(id, {
        type: 'basic',
        iconUrl: browser.runtime.getURL('icon/128.png'),
        title: asText(title),
        message: asText(lines.filter(Boolean).join('\n')),
      });
      await delay(gapMs);
    });
  }

  function withdrawOutdated() {
    for (const [id, holds] of active) {
      if (holds()) continue;
      active.delete(id);
      void browser.notifications.clear(id);
    }
  }

  /** Takes over those that an ended worker left on the screen. */
  async function adopt({ watchers }: WatcherRegistry) {
    for (const id of Object.keys(await browser.notifications.getAll())) {
      const { server, sessionId }: Destination = JSON.parse(id);
      const watcher = watchers.get(server);
      const holds = watcher && stillHolds(watcher, sessionId);
      if (holds?.()) active.set(id, holds);
    }
  }

  browser.notifications.onClicked.addListener(async (id) => {
    await browser.notifications.clear(id);
    await goTo(await ready, JSON.parse(id));
  });

  void ready.then(adopt);
  void ready.then((registry) =>
    registry.observers.add({
      notice(notice, watcher) {
        const { kind, session } = notice;
        const id = idOf(watcher, session);
        if (!isWanted(notice, registry) || watcher.tabs.inFront(session.id)) {
          // The incident that is on the screen is over.
          if (isSuccess(notice))
            void withLock('notifications', () => browser.notifications.clear(id));
          return;
        }
        const isAlarm = kind === 'stuck' || kind === 'needs-you';
        const place = [session.project, watcher.appName].filter(Boolean).join(' · ');
        const lines = [headlineOf(notice), outlookText(notice), place];
        show(id, sessionName(notice), lines, isAlarm ? stillHolds(watcher, session.id) : undefined);
      },
      outage(watcher) {
        const { failure } = watcher.view();
        const { stuck, needsYou } = registry.settings.notify;
        if (!failure || !(stuck || needsYou)) return;
        show(
          idOf(watcher),
          serverName(watcher),
          [t('notify_not_watching'), failureText(failure)],
          stillHolds(watcher),
        );
      },
      changed: withdrawOutdated,
      ended: withdrawOutdated,
    }),
  );
}
