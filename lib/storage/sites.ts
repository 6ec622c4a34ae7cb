import browser from 'webextension-polyfill';
import { storage } from 'wxt/utils/storage';
import { isLoopback, patternOf, webOrigin } from '@/lib/model/origins';
import { updateItem } from '@/lib/platform/lock';
import { changeSettings, type Settings, type Site } from './settings';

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

export const updateSite = (origin: string, change: (site: Site) => Site) =>
  changeSettings((settings) => ({
    ...settings,
    sites: { ...settings.sites, [origin]: change(settings.sites[origin] ?? {}) },
  }));

export const changeSite = (origin: string, changes: Site) =>
  updateSite(origin, (site) => ({ ...site, ...changes }));

const defaultAutoStopS = 120;

/** The countdown that auto-stop has on a site, or would have. */
export const autoStopSecondsOf = ({ autoStopS, lastAutoStopS }: Site) =>
  autoStopS ?? lastAutoStopS ?? defaultAutoStopS;

export const stuckChoices = ['tell', 'stop', 'carry-on'] as const;

/** What to do when a run is stuck. */
export type StuckChoice = (typeof stuckChoices)[number];

export function stuckChoiceOf({ autoStopS, carryOn }: Site): StuckChoice {
  if (autoStopS === undefined) return 'tell';
  return carryOn ? 'carry-on' : 'stop';
}

/** A new countdown doesn't switch auto-stop on. Look after my sessions uses it either way. */
export const changeTimes = (origin: string, { autoStopS, ...thresholds }: Site) =>
  updateSite(origin, (site) => ({
    ...site,
    ...thresholds,
    ...(autoStopS && { [site.autoStopS === undefined ? 'lastAutoStopS' : 'autoStopS']: autoStopS }),
  }));

/** Switched off and on again, auto-stop has the time that it had. */
export const chooseWhenStuck = (origin: string, choice: StuckChoice) =>
  updateSite(origin, (before) => {
    const { autoStopS: _now, lastAutoStopS: _last, carryOn: _carryOn, ...site } = before;
    const seconds = autoStopSecondsOf(before);
    if (choice !== 'tell')
      return { ...site, autoStopS: seconds, carryOn: choice === 'carry-on' || undefined };
    return seconds === defaultAutoStopS ? site : { ...site, lastAutoStopS: seconds };
  });

export const isGranted = async (origin: string) =>
  isLoopback(origin) || browser.permissions.contains({ origins: [patternOf(origin)] });

/** The origin that the browser's prompt is about. The prompt may close the popup that asked. */
const requestedSite = storage.defineItem<string | null>('session:requestedSite');

const switchOn = (origin: string) => changeSite(origin, { enabled: true, paused: undefined });

/** Must be called straight from a click, or the browser won't ask. Resolves to the user's answer. */
export async function enableSite(origin: string) {
  const [isAllowed] = await Promise.all([
    isLoopback(origin) || browser.permissions.request({ origins: [patternOf(origin)] }),
    requestedSite.setValue(origin),
  ]);
  if (isAllowed) await switchOn(origin);
  await requestedSite.removeValue();
  return isAllowed;
}

/** For the worker, when a permission is added: finishes an `enableSite` whose page has closed. */
export async function enableRequestedSite() {
  const origin = await requestedSite.getValue();
  if (!origin || !(await isGranted(origin))) return;
  await switchOn(origin);
  await requestedSite.removeValue();
}

/** Gives back each host's permission, unless another port or a push address still needs it. */
export async function releaseHosts(origins: string[], { sites, push }: Settings) {
  const needed = [
    ...Object.keys(sites).filter((origin) => sites[origin]?.enabled),
    ...[push?.url, push?.heartbeatUrl].flatMap((address) => webOrigin(address) ?? []),
  ].map((origin) => patternOf(origin));
  const unneeded = origins
    .filter((origin) => !isLoopback(origin))
    .map((origin) => patternOf(origin))
    .filter((pattern) => !needed.includes(pattern));
  if (unneeded.length > 0) await browser.permissions.remove({ origins: [...new Set(unneeded)] });
}

async function release(origins: string[], settings: Settings) {
  await updateItem(seenSites, (seen) =>
    Object.fromEntries(Object.entries(seen).filter(([origin]) => !origins.includes(origin))),
  );
  await releaseHosts(origins, settings);
}

export async function revokeSite(origin: string) {
  const left = await changeSettings(({ sites: { [origin]: _revoked, ...sites }, ...settings }) => ({
    ...settings,
    sites,
  }));
  await release([origin], left);
  // What its tabs have kept: see `siteItem`.
  await browser.storage.local.remove([`offset ${origin}`, `dismissed ${origin}`]);
}

/** A remote site that the new settings don't enable is released, as if it were revoked. */
export async function replaceSettings(settings: Settings) {
  let before: string[] = [];
  const after = await changeSettings(({ sites, push }) => {
    before = Object.keys(sites);
    // An export has the push addresses only if the user asked for them.
    return push && !settings.push ? { ...settings, push } : settings;
  });
  const isDropped = (origin: string) => !isLoopback(origin) && !settings.sites[origin]?.enabled;
  await release(before.filter(isDropped), after);
}
