import browser from 'webextension-polyfill';
import { isAtRest } from '@/lib/model/states';
import { whenText } from '@/lib/model/time';
import { isCounted, type ServerView, worstActor } from '@/lib/model/views';
import { t } from '@/lib/platform/i18n';
import { isOn } from '@/lib/storage/look-after';
import type { WatcherRegistry } from '../registry';

/** A server or a session that was busy can't be read. */
const isUnwatched = ({ failure, wasBusy, sessions }: ServerView) =>
  failure
    ? wasBusy
    : sessions.some((session) => session.failure && !isAtRest(worstActor(session).diagnosis.state));

/**
 * The toolbar button counts the sessions that are stuck, have died or need the user, and adds `!` in
 * an outage. It is blue while Unstick looks after them.
 */
export function showOnToolbar(registry: WatcherRegistry) {
  let shown: string | undefined;
  const update = () => {
    const servers = [...registry.watchers.values()].map((watcher) => watcher.view());
    const count = servers.flatMap(({ sessions }) => sessions).filter(isCounted).length;
    const unwatched = servers.filter(isUnwatched).map(({ origin }) => new URL(origin).host);
    const { lookAfter } = registry;
    const until = lookAfter?.until;
    const lines = [
      ...(isOn(lookAfter)
        ? [until ? t('toolbar_looks_after_until', whenText(until)) : t('toolbar_looks_after')]
        : []),
      ...(count > 0 ? [t('toolbar_alarms', count)] : []),
      ...(unwatched.length > 0 ? [t('toolbar_not_watching', unwatched.join(', '))] : []),
    ];
    const title = lines.join('\n') || 'Unstick';
    if (title === shown) return;
    shown = title;
    const marks = `${count || ''}${unwatched.length > 0 ? '!' : ''}`;
    void browser.action.setBadgeText({ text: marks || (isOn(lookAfter) ? t('toolbar_on') : '') });
    void browser.action.setBadgeBackgroundColor({ color: isOn(lookAfter) ? '#2360d6' : '#1b1e24' });
    void browser.action.setTitle({ title });
  };
  registry.observers.add({ changed: update, ended: update, rulesChanged: update });
}
