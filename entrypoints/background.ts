import browser from 'webextension-polyfill';
import { defineBackground } from 'wxt/utils/define-background';
import { requestPaths } from '@/lib/background/backends';
import { handleBuild } from '@/lib/background/handlers/build';
import { handleCommands } from '@/lib/background/handlers/commands';
import { listFinished } from '@/lib/background/handlers/finished';
import { handleLookAfter } from '@/lib/background/handlers/look-after';
import { handleNotifications } from '@/lib/background/handlers/notifications';
import { handleOwnPageCommands } from '@/lib/background/handlers/own-page-commands';
import { handlePorts } from '@/lib/background/handlers/ports';
import { handlePushes } from '@/lib/background/handlers/pushes';
import { recordHistory } from '@/lib/background/handlers/record-history';
import { handleShortcut } from '@/lib/background/handlers/shortcut';
import { followSites } from '@/lib/background/handlers/sites';
import { showOnToolbar } from '@/lib/background/handlers/toolbar';
import { keepTypedText } from '@/lib/background/handlers/typed-text';
import { welcomeOnInstall } from '@/lib/background/handlers/welcome';
import { PageRequests } from '@/lib/background/page-requests';
import { WatcherRegistry } from '@/lib/background/registry';
import { logFailure, onLog } from '@/lib/platform/log';
import { addToLog } from '@/lib/storage/log';
import { isWatched } from '@/lib/storage/settings';

export default defineBackground(() => {
  // A log that can't be written must not log that.
  onLog((entry) => addToLog(entry).catch(console.error));
  addEventListener('error', ({ error }) => logFailure('worker', error));
  addEventListener('unhandledrejection', ({ reason }) => logFailure('worker', reason));

  // Listeners must be added at once, or the event that woke the worker is lost.
  const mayHear = async (origin: string): Promise<boolean> =>
    isWatched((await ready).settings, origin);
  const ready = WatcherRegistry.load(new PageRequests(requestPaths, mayHear));
  handleBuild();
  handleCommands(ready);
  handleOwnPageCommands(ready);
  handlePorts(ready);
  handleNotifications(ready);
  handlePushes(ready);
  handleLookAfter(ready);
  handleShortcut(ready);
  followSites(ready);
  keepTypedText();
  welcomeOnInstall();
  void ready.then((registry) => {
    showOnToolbar(registry);
    registry.observers.add(recordHistory).add(listFinished());
  });
  // The alarm only has to wake the worker: loading the registry does the rest.
  browser.alarms.onAlarm.addListener(() => {});
});
