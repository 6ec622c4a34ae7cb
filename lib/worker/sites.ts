import browser from 'webextension-polyfill';
import { isLoopback, patternOf, webOrigin } from '../settings/origins';
import { allows, isWatched, type Settings, storedSettings } from '../settings/settings';
import type { Hub } from '../watch/hub';

const detector = '/detect.js';
const registration = 'remote-sites';

async function grantedRemotePatterns(settings: Settings) {
  const remote = Object.keys(settings.sites).filter(
    (origin) => !isLoopback(origin) && isWatched(settings, origin),
  );
  const granted = [];
  for (const pattern of new Set(remote.map(patternOf))) {
    if (await browser.permissions.contains({ origins: [pattern] })) granted.push(pattern);
  }
  return granted;
}

async function registerDetector(matches: string[]) {
  await browser.scripting.unregisterContentScripts();
  if (matches.length === 0) return;
  await browser.scripting.registerContentScripts([{ id: registration, matches, js: [detector] }]);
}

/** Reaches the tabs that were open before the extension, or their site, was switched on. */
async function detectInOpenTabs(hub: Hub) {
  const served = [...hub.watchers.values()].flatMap(({ tabs }) => tabs.ids());
  for (const { id: tabId, url } of await browser.tabs.query({ discarded: false })) {
    const origin = webOrigin(url);
    if (tabId === undefined || served.includes(tabId)) continue;
    if (!origin || !isWatched(hub.settings, origin)) continue;
    // Error pages and tabs that are closing can't be scripted, and needn't be.
    browser.scripting.executeScript({ target: { tabId }, files: [detector] }).catch(() => {});
  }
}

async function applySites(hub: Hub) {
  const granted = await grantedRemotePatterns(hub.settings);
  for (const watcher of hub.watchers.values()) {
    const { origin, backend } = watcher.address;
    const isGranted = isLoopback(origin) || granted.includes(patternOf(origin));
    if (isGranted && allows(hub.settings, origin, backend)) watcher.poller.readSoon();
    else hub.end(watcher);
  }
  await registerDetector(granted);
  await detectInOpenTabs(hub);
}

/** Keeps what is watched in step with the settings and the browser's grants, with no reload. */
export function followSites(ready: Promise<Hub>) {
  let applied: Promise<unknown> = ready;
  const apply = () => {
    applied = applied.then(async () => applySites(await ready)).catch(console.error);
  };
  storedSettings.watch(async (settings) => {
    (await ready).settings = settings;
    apply();
  });
  browser.runtime.onInstalled.addListener(apply);
  browser.runtime.onStartup.addListener(apply);
  browser.permissions.onAdded.addListener(apply);
  browser.permissions.onRemoved.addListener(apply);
  return apply;
}
