import browser from 'webextension-polyfill';
import { power } from '@/lib/platform/power';
import { isOn, storedLookAfter } from '@/lib/storage/look-after';
import { failedHeartbeat } from '@/lib/storage/push';
import { storedSettings } from '@/lib/storage/settings';
import type { Watcher } from '@/lib/watch/watcher';
import { keepAlarm } from '../alarms';
import type { WatcherRegistry } from '../registry';
import { sendHeartbeat } from '../send-push';

const alarm = 'look-after';

/** A question counts too, so that the user can answer it from elsewhere. */
const hasWork = ({ sessions }: Watcher) =>
  sessions.isBusy && sessions.views().some(({ state }) => state !== 'offline');

async function eachMinute() {
  const [lookAfter, settings] = await Promise.all([
    storedLookAfter.getValue(),
    storedSettings.getValue(),
  ]);
  if (!isOn(lookAfter)) return storedLookAfter.removeValue();
  const address = settings.push?.heartbeatUrl;
  const { failure: reason } = address ? await sendHeartbeat(address) : {};
  await failedHeartbeat.setValue(reason ? { at: Date.now(), reason } : null);
}

/** While the switch is on: pings the heartbeat, keeps the computer awake for work, and ends on time. */
export function handleLookAfter(ready: Promise<WatcherRegistry>) {
  browser.alarms.onAlarm.addListener(({ name }) => name === alarm && void eachMinute());
  storedLookAfter.watch((lookAfter, before) => lookAfter && !before && void eachMinute());

  void ready.then((registry) => {
    let keepsAwake: boolean | undefined;
    function followWork() {
      const isWanted = isOn(registry.lookAfter) && [...registry.watchers.values()].some(hasWork);
      if (isWanted === keepsAwake) return;
      keepsAwake = isWanted;
      if (isWanted) power?.requestKeepAwake('system');
      else power?.releaseKeepAwake();
    }
    registry.observers.add({
      changed: followWork,
      ended: followWork,
      rulesChanged() {
        followWork();
        void keepAlarm(alarm, registry.lookAfter !== null && 1);
      },
    });
  });
}
