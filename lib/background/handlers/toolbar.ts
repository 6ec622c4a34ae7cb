import browser from 'webextension-polyfill';
import { isAlarm, isAtRest } from '@/lib/model/states';
import { type ServerView, worstActor } from '@/lib/model/views';
import { t } from '@/lib/platform/i18n';
import type { WatcherRegistry } from '../registry';

/** A server or a session that was busy can't be read. */
const isUnwatched = ({ failure, wasBusy, sessions }: ServerView) =>
  failure
    ? wasBusy
    : sessions.some((session) => session.failure && !isAtRest(worstActor(session).diagnosis.state));

/** The toolbar button counts the sessions that are stuck, have died or need the user, and adds `!` in an outage. */
export function showOnToolbar(registry: WatcherRegistry) {
  let shown: string | undefined;
  const update = () => {
    const servers = [...registry.watchers.values()].map((watcher) => watcher.view());
    const count = servers
      .flatMap(({ sessions }) => sessions)
      .filter(({ state, failedRun }) => isAlarm(state) || failedRun).length;
    const unwatched = servers.filter(isUnwatched).map(({ origin }) => new URL(origin).host);
    const lines = [
      ...(count > 0 ? [t('toolbar_alarms', count)] : []),
      ...(unwatched.length > 0 ? [t('toolbar_not_watching', unwatched.join(', '))] : []),
    ];
    const title = lines.join('\n') || 'Unstick';
    if (title === shown) return;
    shown = title;
    void browser.action.setBadgeText({ text: `${count || ''}${unwatched.length > 0 ? '!' : ''}` });
    void browser.action.setTitle({ title });
  };
  void browser.action.setBadgeBackgroundColor({ color: '#1b1e24' });
  registry.observers.add({ changed: update, ended: update });
}
