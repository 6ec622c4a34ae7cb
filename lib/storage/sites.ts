import browser from 'webextension-polyfill';
import { storage } from 'wxt/utils/storage';
import { isLoopback, patternOf } from '@/lib/model/origins';
import { updateItem } from '@/lib/platform/lock';
import { type Settings, type Site, storedSettings } from './settings';

/** The backend last used on each origin, so that the options can list the user's servers. */
export const seenSites = storage.defineItem<Record<string, string>>('local:seenSites', {
  version: 1,
  fallback: {},
});

const sitesKept = 30;

export const noteSite = (origin: string, backend: string) =>
  updateItem(seenSites, ({ [origin]: _before, ...others }) =>
    Object.fromEntries([...Object.entries(others), [origin, backend]].slice(-sitesKept)),
  );

export const changeSettings = (change: (settings: Settings) => Settings) =>
  updateItem(storedSettings, change);

export const changeSite = (origin: string, changes: Site) =>
  changeSettings((settings) => ({
    ...settings,
    sites: { ...settings.sites, [origin]: { ...settings.sites[origin], ...changes } },
  }));

export const isGranted = async (origin: string) =>
  isLoopback(origin) || browser.permissions.contains({ origins: [patternOf(origin)] });

/** Must be called straight from a click, or the browser won't ask. Resolves to the user's answer. */
export async function enableSite(origin: string) {
  const answer =
    isLoopback(origin) || browser.permissions.request({ origins: [patternOf(origin)] });
  // Saved before the answer, because the browser's prompt may close the popup.
  await changeSite(origin, { enabled: true, paused: undefined });
  if (await answer) return true;
  await changeSite(origin, { enabled: undefined });
  return false;
}

/** Forgets a site, and gives back its host's permission unless another port still needs it. */
export async function revokeSite(origin: string) {
  await changeSettings(({ sites: { [origin]: _revoked, ...sites }, ...settings }) => ({
    ...settings,
    sites,
  }));
  await updateItem(seenSites, ({ [origin]: _seen, ...others }) => others);

  const { sites } = await storedSettings.getValue();
  const pattern = patternOf(origin);
  const isShared = Object.entries(sites).some(
    ([other, { enabled }]) => enabled && patternOf(other) === pattern,
  );
  if (!isShared && !isLoopback(origin)) await browser.permissions.remove({ origins: [pattern] });
}
