import browser from 'webextension-polyfill';
import { t } from '../i18n';
import { isAlarm } from '../session/states';
import type { Hub } from '../watch/hub';

/** The toolbar button counts the sessions that are stuck or need the user. */
export function countOnToolbar(hub: Hub) {
  let shown: number | undefined;
  const update = () => {
    const sessions = [...hub.watchers.values()].flatMap((watcher) => watcher.view().sessions);
    const count = sessions.filter(({ state }) => isAlarm(state)).length;
    if (count === shown) return;
    shown = count;
    void browser.action.setBadgeText({ text: count > 0 ? String(count) : '' });
    void browser.action.setTitle({ title: count > 0 ? t('toolbar_alarms', count) : 'Unstick' });
  };
  void browser.action.setBadgeBackgroundColor({ color: '#1b1e24' });
  hub.observers.add({ changed: update, ended: update });
}
