import type { Browser } from 'webextension-polyfill';

// Both browsers have it, and the polyfill or the store would triple the script that every page gets.
declare const chrome: Pick<Browser, 'storage'>;

/** The text of the profile for this page's origin, unchecked. */
export async function ownProfile() {
  const { profiles } = await chrome.storage.local.get('profiles');
  return (profiles as Record<string, string> | undefined)?.[location.origin];
}
