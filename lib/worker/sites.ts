import browser from 'webextension-polyfill';
import { apis } from '../backends/apis';
import { isLoopback, patternOf, webOrigin } from '../settings/origins';
import { allows, isWatched, type Settings, storedSettings } from '../settings/settings';
import { isGranted } from '../settings/sites';
import { takingTurns } from '../taking-turns';
import type { Hub } from '../watch/hub';

const detector = '/detect.js';
const registration = 'remote-sites';

/** The origins beyond loopback that the user has enabled and the browser has granted. */
async function remoteOrigins(settings: Settings) {
  const origins = [];
  for (const origin of Object.keys(settings.sites)) {
    if (!isLoopback(origin) && isWatched(settings, origin) && (await isGranted(origin)))
      origins.push(origin);
  }
  return origins;
}

async function registerDetector(matches: string[]) {
  await browser.scripting.unregisterContentScripts();
  if (matches.length === 0) return;
  await browser.scripting.registerContentScripts([{ id: registration, matches, js: [detector] }]);
}

/** Reaches the tabs that were open before the extension, or their site, was switched on. */
async function detectInOpenTabs(hub: Hub, mayReach: (origin: string) => boolean) {
  const served = [...hub.watchers.values()].flatMap(({ tabs }) => tabs.ids());
  for (const { id: tabId, url } of await browser.tabs.query({ discarded: false })) {
    const origin = webOrigin(url);
    if (tabId === undefined || served.includes(tabId)) continue;
    if (!origin || !mayReach(origin)) continue;
    // Error pages and tabs that are closing can't be scripted, and needn't be.
    browser.scripting.executeScript({ target: { tabId }, files: [detector] }).catch(() => {});
  }
}

async function applySites(hub: Hub) {
  const remote = await remoteOrigins(hub.settings);
  const mayReach = (origin: string) =>
    isLoopback(origin) ? isWatched(hub.settings, origin) : remote.includes(origin);
  for (const watcher of hub.watchers.values()) {
    const { origin, backend } = watcher.address;
    if (!mayReach(origin) || !allows(hub.settings, origin, backend)) hub.end(watcher);
    else if (watcher.isNeeded) watcher.poller.readSoon();
  }
  await registerDetector([...new Set(remote.map(patternOf))]);
  await detectInOpenTabs(hub, mayReach);
}

/** Keeps what is watched in step with the settings and the browser's grants, with no reload. */
export function followSites(ready: Promise<Hub>) {
  const inTurn = takingTurns();
  const apply = () => void inTurn(async () => applySites(await ready));
  storedSettings.watch(async (settings) => {
    (await ready).settings = settings;
    apply();
  });
  for (const api of apis.values()) {
    api.onSetUp?.(async (origins) => {
      const hub = await ready;
      for (const watcher of hub.watchers.values()) {
        if (origins.includes(watcher.address.origin)) hub.end(watcher);
      }
      apply();
    });
  }
  browser.runtime.onInstalled.addListener(apply);
  browser.runtime.onStartup.addListener(apply);
  browser.permissions.onAdded.addListener(apply);
  browser.permissions.onRemoved.addListener(apply);
}
