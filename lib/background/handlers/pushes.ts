import browser from 'webextension-polyfill';
import { storage } from 'wxt/utils/storage';
import type { Push } from '@/lib/model/push';
import { minute, second } from '@/lib/model/time';
import { privateStore } from '@/lib/model/views';
import { t } from '@/lib/platform/i18n';
import { updateItem, withLock } from '@/lib/platform/lock';
import { failedPush, saveRequestedPush } from '@/lib/storage/push';
import type { Watcher } from '@/lib/watch/watcher';
import { keepAlarm } from '../alarms';
import { headlineOf, serverName, sessionName } from '../notice-text';
import type { WatcherRegistry } from '../registry';
import { sendPush } from '../send-push';

/** Between the tries of one push. */
const pausesMs = [10 * second, minute, 5 * minute];

interface Queued extends Push {
  id: string;
  at: number;
  tries: number;
  dueAt: number;
  /** What it tells of. An outage has none. */
  need?: { server: string; sessionId: string; actorId: string; key: string };
  /** Its session is in front of the user, who may just have left. */
  isHeld?: boolean;
}

const outbox = storage.defineItem<Queued[]>('session:pushes', { version: 1, fallback: [] });

const change = (id: string, changes?: Partial<Queued>) =>
  updateItem(outbox, (all) =>
    all.flatMap((it) => (it.id !== id ? it : changes ? { ...it, ...changes } : [])),
  );

/** A push that has had to wait is needless once its need is over. A held one also is once the user has touched the page. */
function fateOf({ need, isHeld, tries, at }: Queued, { watchers }: WatcherRegistry) {
  if (!need || !(isHeld || tries > 0)) return 'send';
  const { server, sessionId, actorId, key } = need;
  const watcher = watchers.get(server);
  if (watcher?.sessions.needOf(sessionId, actorId) !== key) return 'drop';
  if (!isHeld) return 'send';
  const tabs = watcher.tabs.all().filter((tab) => tab.sessionId === sessionId);
  if (tabs.some(({ activeAt = 0 }) => activeAt > at)) return 'drop';
  return watcher.tabs.isLookingAt(sessionId) ? 'hold' : 'send';
}

/** Sends one push for each thing that needs a person, to the address that the user has typed. */
export function handlePushes(ready: Promise<WatcherRegistry>) {
  async function attempt(push: Queued, registry: WatcherRegistry) {
    const { url, format = 'ntfy' } = registry.settings.push ?? {};
    const fate = fateOf(push, registry);
    if (!url || fate === 'drop') return change(push.id);
    if (fate === 'hold' || push.dueAt > Date.now()) return;

    const pauseMs = pausesMs[push.tries];
    const dueAt = Date.now() + (pauseMs ?? minute);
    await change(push.id, { tries: push.tries + 1, dueAt, isHeld: false });
    const { failure: reason, isFinal } = await sendPush(url, format, push);
    if (reason && !isFinal && pauseMs) return void setTimeout(flush, dueAt - Date.now());
    if (reason) await failedPush.setValue({ at: push.at, title: push.title, reason });
    return change(push.id);
  }

  const flush = () =>
    withLock('pushing', async () => {
      for (const push of await outbox.getValue()) await attempt(push, await ready);
      await keepAlarm('pushes', (await outbox.getValue()).length > 0 && 0.5);
    });

  function queue(
    registry: WatcherRegistry,
    { id }: Watcher,
    push: Push & Pick<Queued, 'need' | 'isHeld'>,
  ) {
    // Nothing of a private window leaves it.
    if (!registry.settings.push?.url || id.cookieStore === privateStore) return;
    const queued = { ...push, id: crypto.randomUUID(), at: Date.now(), tries: 0, dueAt: 0 };
    void updateItem(outbox, (all) => [...all, queued]).then(flush);
  }

  browser.alarms.onAlarm.addListener(({ name }) => name === 'pushes' && void flush());
  // The browser's prompt may have closed the popup that asked.
  browser.permissions.onAdded.addListener(saveRequestedPush);
  void ready.then((registry) =>
    registry.observers.add({
      need(need, watcher) {
        const { session, actorId, key } = need;
        const isHeld = watcher.tabs.isLookingAt(session.id);
        const link = new URL(session.path, watcher.id.origin).href;
        queue(registry, watcher, {
          title: sessionName(need),
          reason: headlineOf(need),
          link,
          need: { server: watcher.key, sessionId: session.id, actorId, key },
          isHeld,
        });
      },
      outage(watcher) {
        const reason = t('notify_not_watching');
        queue(registry, watcher, { title: serverName(watcher), reason, link: watcher.id.origin });
      },
    }),
  );
}
