import browser from 'webextension-polyfill';
import { defineBackground } from 'wxt/utils/define-background';
import { Hub } from '@/lib/watch/hub';
import { answerCommands } from '@/lib/worker/commands';
import { servePorts } from '@/lib/worker/ports';
import { followSites } from '@/lib/worker/sites';

export default defineBackground(() => {
  // Listeners must be added at once, or the event that woke the worker is lost.
  const ready = Hub.load();
  answerCommands(ready);
  servePorts(ready);
  followSites(ready);
  // The alarm only has to wake the worker: loading the hub does the rest.
  browser.alarms.onAlarm.addListener(() => {});
});
