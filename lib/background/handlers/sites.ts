import browser from 'webextension-polyfill';
import profileMeta from '@/lib/backends/profile/meta';
import { isLoopback, patternOf, webOrigin } from '@/lib/model/origins';
import type { ServerId } from '@/lib/model/views';
import { withLock } from '@/lib/platform/lock';
import { logFailure } from '@/lib/platform/log';
import { forgetFinished } from '@/lib/storage/finished';
import { storedLookAfter } from '@/lib/storage/look-after';
import { storedProfiles } from '@/lib/storage/profiles';
import { allows, isWatched, type Settings, storedSettings } from '@/lib/storage/settings';
import { enableRequestedSite, isGranted, seenSites } from '@/lib/storage/sites';
import type { WatcherRegistry } from '../registry';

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
async function detectInOpenTabs(registry: WatcherRegistry, mayReach: (origin: string) => boolean) {
  const served = [...registry.watchers.values()].flatMap(({ tabs }) => tabs.ids());
  for (const { id: tabId, url } of await browser.tabs.query({ discarded: false })) {
    const origin = webOrigin(url);
    if (tabId === undefined || served.includes(tabId)) continue;
    if (!origin || !mayReach(origin)) continue;
    // Error pages and tabs that are closing can't be scripted, and needn't be.
    browser.scripting.executeScript({ target: { tabId }, files: [detector] }).catch(() => {});
  }
}

/** Ends the watchers that may not run, and resumes those that may. Returns what may be reached. */
async function applyToWatchers(registry: WatcherRegistry) {
  const remote = await remoteOrigins(registry.settings);
  const mayReach = (origin: string) =>
    isLoopback(origin) ? isWatched(registry.settings, origin) : remote.includes(origin);
  // A pause must take effect even if these can't be read.
  const profiles = await storedProfiles
    .getValue()
    .catch((error) => void logFailure('profiles', error));
  const hasBackend = ({ origin, backend }: ServerId) =>
    backend !== profileMeta.id || !profiles || origin in profiles;
  const mayWatch = (id: ServerId) =>
    mayReach(id.origin) && allows(registry.settings, id.origin, id.backend) && hasBackend(id);

  for (const watcher of registry.watchers.values()) {
    if (!mayWatch(watcher.id)) registry.end(watcher);
    else watcher.sessions.dispatchToAll({ type: 'tick' });
  }
  const isUnwanted = (id: ServerId) => !mayWatch(id) && !registry.settings.sites[id.origin]?.paused;
  registry.forgetBusy(isUnwanted);
  registry.resumeBusy(mayWatch);
  registry.keepLooking(mayWatch);
  for (const observer of registry.observers) observer.rulesChanged?.();
  await forgetFinished(({ server }) => isUnwanted(server));
  return { remote, mayReach };
}

async function applySites(registry: WatcherRegistry) {
  const { remote, mayReach } = await applyToWatchers(registry);
  await registerDetector([...new Set(remote.map((origin) => patternOf(origin)))]);
  await detectInOpenTabs(registry, mayReach);
}

/** Keeps what is watched in step with the settings and the browser's grants, with no reload. */
export function followSites(ready: Promise<WatcherRegistry>) {
  const apply = () => void withLock('sites', async () => applySites(await ready));
  const applyRules = () => void withLock('sites', async () => applyToWatchers(await ready));
  // No event marks the extension's being switched on again.
  applyRules();
  storedSettings.watch(async (settings) => {
    (await ready).settings = settings;
    apply();
  });
  storedLookAfter.watch(async (lookAfter) => {
    (await ready).lookAfter = lookAfter;
    applyRules();
  });
  seenSites.watch(async (seen) => {
    (await ready).seen = seen;
    applyRules();
  });
  storedProfiles.watch(async (profiles, before) => {
    const registry = await ready;
    // Their tabs start afresh too, with the overlay that now applies.
    for (const watcher of registry.watchers.values()) {
      const { origin } = watcher.id;
      if (profiles[origin] !== before?.[origin]) registry.end(watcher);
    }
    apply();
  });
  browser.runtime.onInstalled.addListener(apply);
  browser.runtime.onStartup.addListener(apply);
  // The browser's prompt may have closed the popup that asked.
  browser.permissions.onAdded.addListener(enableRequestedSite);
  browser.permissions.onAdded.addListener(apply);
  browser.permissions.onRemoved.addListener(apply);
}
