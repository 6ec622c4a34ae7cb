import browser from 'webextension-polyfill';
import { autoStopsPerHour } from '@/lib/model/action';
import { findActor } from '@/lib/model/snapshot';
import { delay } from '@/lib/model/time';
import { type SessionView, worstActor } from '@/lib/model/views';
import { failureText, snake, stateName, t, translate } from '@/lib/platform/i18n';
import { withLock } from '@/lib/platform/lock';
import type { Destination } from '@/lib/platform/messages';
import type { Settings } from '@/lib/storage/settings';
import type { Notice } from '@/lib/supervisor/events';
import type { News, Watcher } from '@/lib/watch/watcher';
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
function headline({ kind, actorId, session }: News<Notice>) {
  const { state, reason, call, loop } = (findActor(session, actorId) ?? worstActor(session))
    .diagnosis;
  switch (kind) {
    case 'stuck':
      if (reason === 'failing' || reason === 'spinning') return t(`notify_${reason}`);
      if (reason === 'input' || reason === 'serving') return t(`notify_${reason}`);
      return loop ? t('notify_loop') : call ? t('notify_stuck_in', call.tool) : t('notify_stuck');
    case 'capped':
      return t(state === 'stuck' ? 'notify_still_stuck' : 'notify_ended_early');
    case 'ended':
      return state === 'idle' ? t('notify_ended_well') : t('notify_ended', stateName(state));
    case 'action-failed': {
      const { policy, outcome = 'unconfirmed' } = session.receipt ?? {};
      if (policy === 'budget') return t('notify_over_budget_running');
      const key = policy === 'keep-stopped' ? 'notify_not_kept_stopped' : 'notify_auto_stop_failed';
      return t(key, t(`outcome_${snake(outcome)}`));
    }
    default:
      return t(`notify_${snake(kind)}`);
  }
}

/** Whoever sets a budget has asked to hear of it. */
const isOfBudget = ({ kind, session }: News<Notice>) =>
  kind.includes('budget') || (kind === 'action-failed' && session.receipt?.policy === 'budget');

const isWanted = (notice: News<Notice>, { notify }: Settings) =>
  notice.wasAskedFor ||
  isOfBudget(notice) ||
  (notice.kind === 'needs-you' ? notify.needsYou : notify.stuck);

/** With the actor's name, where the session has several. */
function sessionLabel({ actorId, session }: News<Notice>) {
  const name = session.actors.length > 1 && findActor(session, actorId)?.name;
  return name ? `${session.title} · ${translate(name)}` : session.title;
}

function autoStopLine({ kind, session: { autoAction, isAutoStopCapped } }: News<Notice>) {
  if (kind === 'capped' || isAutoStopCapped) return t('auto_stop_capped', autoStopsPerHour);
  return autoAction && t(`notify_auto_${autoAction}`);
}

const serverLabel = ({ appName, id }: Watcher) => `${appName} · ${new URL(id.origin).host}`;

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
        if (!isWanted(notice, registry.settings) || watcher.tabs.isLookingAt(session.id)) return;
        const isAlarm =
          kind === 'stuck' ||
          kind === 'needs-you' ||
          (kind === 'capped' && session.state === 'stuck');
        const lines = [sessionLabel(notice), serverLabel(watcher), autoStopLine(notice)];
        show(
          idOf(watcher, session),
          headline(notice),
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
