import browser from 'webextension-polyfill';
import { storage } from 'wxt/utils/storage';
import { installedBuild, isWorkerOutdated } from '@/lib/platform/build';
import { withLock } from '@/lib/platform/lock';

/** The build for which a reload was tried, until its worker has started. */
export const reloadedFor = storage.defineItem<string>('local:reloadedFor');

/** Replaces an outdated worker. If that doesn't help, as with half-copied files, it isn't repeated. */
export const reloadOnce = () =>
  withLock(reloadedFor.key, async () => {
    const build = installedBuild();
    if (!build || (await reloadedFor.getValue()) === build) return;
    await reloadedFor.setValue(build);
    browser.runtime.reload();
  });

/** For the extension's own pages. */
export async function reloadIfOutdated() {
  if (await isWorkerOutdated()) await reloadOnce();
}
