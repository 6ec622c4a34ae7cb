import { second, timeout } from '@/lib/model/time';
import { fetchAsPage } from '@/lib/platform/relay';

let asked: Promise<1 | 2 | undefined> | undefined;

/** Version 2 answers with JSON, even when signed out. Version 1 serves its page at any address. */
async function askServer() {
  const request = { url: `${location.origin}/api/info`, method: 'GET', headers: {} };
  const response = await fetchAsPage(request, timeout(30 * second));
  if (
    /"version"\s*:|"UnauthorizedError"/.test((await response.text()).match(/^\{.*/s)?.[0] ?? '')
  ) {
    return 2;
  }
  // A proxy's error says nothing of what is behind it.
  return response.ok || response.status === 404 ? 1 : undefined;
}

/** Undefined for another app's page, or while the server doesn't say. The two pages look alike. */
export async function majorVersion() {
  if (!document.querySelector('script#oc-theme-preload-script')) return undefined;
  asked ??= askServer().catch(() => undefined);
  const version = await asked;
  if (version === undefined) asked = undefined;
  return version;
}
