import browser from 'webextension-polyfill';
import { findActor } from '@/lib/model/snapshot';
import { delay } from '@/lib/model/time';
import { type SessionView, worstActor } from '@/lib/model/views';
import { failureText, snake, stateName, t } from '@/lib/platform/i18n';
import { withLock } from '@/lib/platform/lock';
import type { Destination } from '@/lib/platform/messages';
import { autoStopsPerHour, type Settings } from '@/lib/storage/settings';
import type { SessionEvent } from '@/lib/watch/session-store';
import type { Watcher } from '@/lib/watch/watcher';
import type { WatcherRegistry } from '../registry';
import { goTo } from './go-to';

/** Firefox may show none of several notifications that are made at once. */
const gapMs = 500;

/** A notification may outlive the worker, so its id is all that a click needs. */
const idOf = ({ key, id }: Watcher, session?: SessionView) =>
  JSON.stringify({
    server: key,
    origin: id.origin,
    sessionId: session?.id,
    path: session?.path,
  } satisfies Destination);

/** Names the tool at most. Arguments and questions may hold secrets, and lock screens show these. */
function headline({ kind, session }: SessionEvent, { notify }: Settings) {
  const { state, receipt, followedEnd, failedRun } = session;
  if (kind === 'followed-end') {
    const { diagnosis } = findActor(session, followedEnd?.actorId) ?? {};
    const isPlainEnd = !diagnosis || diagnosis.state === 'idle';
    if (diagnosis?.earlyEnd) return t('notify_ended_early');
    return isPlainEnd ? t('notify_ended_well') : t('notify_ended', stateName(diagnosis.state));
  }
  if (kind === 'incident' && state === 'needs-you') return notify.needsYou && t('notify_needs_you');
  if (!notify.stuck) return false;
  if (kind === 'restarted') return t('notify_restarted');
  if (kind === 'gave-up') return t('notify_gave_up');
  if (kind === 'failed') {
    // Those have notifications of their own.
    if (session.hasGivenUp || (followedEnd && followedEnd.at >= (failedRun?.at ?? 0))) return false;
    return t(failedRun?.endId ? 'notify_ended_early' : 'notify_failed');
  }
  if (kind === 'auto-stop-capped')
    return t(failedRun ? 'notify_ended_early' : 'notify_still_stuck');
  if (kind === 'receipt') {
    if (!receipt?.automatic || receipt.outcome === 'cancelled') return false;
    const { action } = receipt.request;
    // More is to come, or has been said: a stop after a skip, a Continue after a stop.
    const isInterim = session.autoAction !== undefined || session.hasGivenUp;
    if (isInterim) return false;
    if (receipt.outcome === 'settled') {
      return t(action === 'stop' ? 'notify_auto_stopped' : 'notify_carried_on');
    }
    const needsUser = ['needs-consent', 'still-running', 'unconfirmed'].includes(receipt.outcome);
    return needsUser && t('notify_auto_stop_failed', t(`outcome_${snake(receipt.outcome)}`));
  }
  if (state !== 'stuck') return false;
  const { call, loop } = worstActor(session).diagnosis;
  if (loop) return t('notify_loop');
  return call ? t('notify_stuck_in', call.tool) : t('notify_stuck');
}

function autoStopLine({ autoAction, isAutoStopCapped }: SessionView) {
  if (isAutoStopCapped) return t('auto_stop_capped', autoStopsPerHour);
  return autoAction && t(`notify_auto_${autoAction}`);
}

const serverLabel = ({ appName, id }: Watcher) => `${appName} · ${new URL(id.origin).host}`;

/** Whether a session's incident goes on; or with no session, the server's outage. */
const stillHolds = (watcher: Watcher, sessionId?: string) => () =>
  !watcher.signal.aborted &&
  (sessionId ? watcher.store.hasIncident(sessionId) : watcher.view().failure !== undefined);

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
      sessionEvent(event, watcher) {
        const { kind, session } = event;
        const title = headline(event, registry.settings);
        if (!title || watcher.tabs.isLookingAt(session.id)) return;
        const isAlarm = kind === 'incident' || kind === 'auto-stop-capped';
        const lines = [session.title, serverLabel(watcher), autoStopLine(session)];
        show(
          idOf(watcher, session),
          title,
          lines,
          isAlarm ? stillHolds(watcher, session.id) : undefined,
        );
      },
      outage(watcher) {
        const { failure } = watcher.view();
        const { stuck, needsYou } = registry.settings.notify;
        if (!failure || !(stuck || needsYou)) return;
        show(
          idOf(watcher),
          t('notify_not_watching'),
          [serverLabel(watcher), failureText(failure)],
          stillHolds(watcher),
        );
      },
      changed: withdrawOutdated,
      ended: withdrawOutdated,
    }),
  );
}
