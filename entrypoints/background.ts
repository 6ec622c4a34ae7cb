import browser from 'webextension-polyfill';
import { defineBackground } from 'wxt/utils/define-background';
import { Hub } from '@/lib/watch/hub';
import { answerCommands } from '@/lib/worker/commands';
import { notifyOfNews } from '@/lib/worker/notifications';
import { answerOwnPages } from '@/lib/worker/own-page-commands';
import { servePorts } from '@/lib/worker/ports';
import { recordHistory } from '@/lib/worker/record-history';
import { obeyShortcut } from '@/lib/worker/shortcut';
import { followSites } from '@/lib/worker/sites';
import { countOnToolbar } from '@/lib/worker/toolbar';
import { welcomeOnInstall } from '@/lib/worker/welcome';

export default defineBackground(() => {
  // Listeners must be added at once, or the event that woke the worker is lost.
  const ready = Hub.load();
  answerCommands(ready);
  servePorts(ready);
  answerOwnPages(ready);
  followSites(ready);
  notifyOfNews(ready);
  obeyShortcut(ready);
  welcomeOnInstall();
  void ready.then((hub) => {
    countOnToolbar(hub);
    hub.observers.add(recordHistory);
  });
  // The alarm only has to wake the worker: loading the hub does the rest.
  browser.alarms.onAlarm.addListener(() => {});
});
