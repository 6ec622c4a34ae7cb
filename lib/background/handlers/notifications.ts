import browser from 'webextension-polyfill';
import { storage } from 'wxt/utils/storage';
import { delay } from '@/lib/model/time';
import type { SessionView } from '@/lib/model/views';
import { failureText, t } from '@/lib/platform/i18n';
import { updateItem, withLock } from '@/lib/platform/lock';
import type { Destination } from '@/lib/platform/messages';
import { isOn } from '@/lib/storage/look-after';
import type { Notice } from '@/lib/supervisor/events';
import type { News, Watcher } from '@/lib/watch/watcher';
import { headlineOf, outlookText, serverName, sessionName } from '../notice-text';
import type { WatcherRegistry } from '../registry';
import { goTo } from './go-to';

/** Firefox may show none of several notifications that are made at once. */
const gapMs = 500;

interface Queued {
  id: string;
  /** With none, it is taken off the screen. */
  text?: { title: string; message: string };
  /** It is withdrawn once its session's trouble, or its server's outage, is over. */
  isAlarm?: boolean;
}

/** Stored, so that those that wait their turn outlive the worker. */
const queue = storage.defineItem<Queued[]>('session:notifications', { fallback: [] });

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
function stillHolds({ watchers }: WatcherRegistry, id: string) {
  const { server, sessionId }: Destination = JSON.parse(id);
  const watcher = watchers.get(server);
  return sessionId ? watcher?.sessions.hasTrouble(sessionId) : watcher?.view().failure;
}

/** Linux shows notifications as markup. */
const asText = (line: string) => line.replaceAll('<', '‹').replaceAll('>', '›');

const textOf = (title: string, lines: (string | undefined)[]) => ({
  title: asText(title),
  message: asText(lines.filter(Boolean).join('\n')),
});

/** Brings the user back when a session or a server that they aren't looking at calls for them. */
export function handleNotifications(ready: Promise<WatcherRegistry>) {
  /** The ids of those on the screen. */
  const alarms = new Set<string>();

  async function show({ id, text, isAlarm }: Queued, registry: WatcherRegistry) {
    if (isAlarm && !stillHolds(registry, id)) return;
    if (isAlarm) alarms.add(id);
    else alarms.delete(id);
    if (!text) return browser.notifications.clear(id);
    const iconUrl = browser.runtime.getURL('icon/128.png');
    await browser.notifications.create(id, { type: 'basic', iconUrl, ...text });
    return delay(gapMs);
  }

  const flush = () =>
    withLock('notifying', async () => {
      const registry = await ready;
      for (const next of await queue.getValue()) {
        // Taken off first, so that a worker that is ended here shows none twice.
        await updateItem(queue, (all) => all.slice(1));
        await show(next, registry);
      }
    });
  const enqueue = (item: Queued) => void updateItem(queue, (all) => [...all, item]).then(flush);

  function withdrawOutdated(registry: WatcherRegistry) {
    for (const id of alarms) {
      if (stillHolds(registry, id)) continue;
      alarms.delete(id);
      void browser.notifications.clear(id);
    }
  }

  /** Takes over what an ended worker left, on the screen and in the queue. */
  async function adopt(registry: WatcherRegistry) {
    for (const id of Object.keys(await browser.notifications.getAll())) {
      if (stillHolds(registry, id)) alarms.add(id);
    }
    await flush();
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
          if (isSuccess(notice)) enqueue({ id });
          return;
        }
        const place = [session.project, watcher.appName].filter(Boolean).join(' · ');
        const text = textOf(sessionName(notice), [headlineOf(notice), outlookText(notice), place]);
        enqueue({ id, text, isAlarm: kind === 'stuck' || kind === 'needs-you' });
      },
      outage(watcher) {
        const { failure } = watcher.view();
        const { stuck, needsYou } = registry.settings.notify;
        if (!failure || !(stuck || needsYou)) return;
        const text = textOf(serverName(watcher), [t('notify_not_watching'), failureText(failure)]);
        enqueue({ id: idOf(watcher), text, isAlarm: true });
      },
      changed: () => withdrawOutdated(registry),
      ended: () => withdrawOutdated(registry),
    }),
  );
}
