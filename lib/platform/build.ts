import browser from 'webextension-polyfill';
import { sendWithRetry } from './commands';

// When its files are replaced, Chromium restarts an unpacked extension with the new manifest, pages
// and content scripts, but goes on running the old worker until the extension is reloaded.

/** The build that the browser loaded. */
export const installedBuild = () => browser.runtime.getManifest().version_name;

/** For a page or a tab. A worker that is too old to know its build gives no answer. */
export const isWorkerOutdated = async () =>
  (await sendWithRetry('getBuild').catch(() => undefined)) !== installedBuild();
