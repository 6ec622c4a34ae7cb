import type { Browser } from 'webextension-polyfill';
import type { BackendMeta } from '@/lib/backends/meta';
import { msg } from '@/lib/model/message';

// Both browsers have it, and the polyfill or the store would triple the script that every page gets.
declare const chrome: Pick<Browser, 'storage'>;

let stored: Promise<{ profiles?: Record<string, string> }> | undefined;

/** The text of the profile for this page's origin, unchecked. An edit starts the scripts afresh. */
export async function ownProfile() {
  stored ??= chrome.storage.local.get('profiles');
  return (await stored).profiles?.[location.origin];
}

export default {
  id: 'custom',
  name: msg('profile_backend'),
  detect: async () => (await ownProfile()) !== undefined,
} satisfies BackendMeta;
