import browser from 'webextension-polyfill';
import { ServerError } from '@/lib/model/failure';
import { withLock } from '@/lib/platform/lock';
import { fetchOptions } from '@/lib/platform/relay';
import type { Route } from '@/lib/watch/http/router';

const claims = new Map<string, Promise<void>>();

async function addRule(origin: string) {
  const urlFilter = `|${origin}/`;
  const rules = await browser.declarativeNetRequest.getSessionRules();
  if (rules.some(({ condition }) => condition.urlFilter === urlFilter)) return;
  await browser.declarativeNetRequest.updateSessionRules({
    addRules: [
      {
        id: Math.max(0, ...rules.map(({ id }) => id)) + 1,
        action: {
          type: 'modifyHeaders',
          requestHeaders: [{ header: 'Origin', operation: 'set', value: origin }],
        },
        condition: {
          urlFilter,
          // Without this, the rule would switch off the server's CSRF defence for every web page.
          initiatorDomains: [new URL(browser.runtime.getURL('')).hostname],
        },
      },
    ],
  });
}

/** Servers refuse an extension's `Origin`, so the worker's requests carry the server's own. */
function claimOrigin(origin: string) {
  let claim = claims.get(origin);
  if (!claim) {
    // One at a time, or two rules would take the same id.
    claim = withLock('origin-rules', () => addRule(origin));
    claim.catch(() => claims.delete(origin));
    claims.set(origin, claim);
  }
  return claim;
}

/** The worker's own connections, which stay free when the page has used up its six. */
export const direct: Route = async (request, signal) => {
  await claimOrigin(new URL(request.url).origin);
  try {
    return await fetch(request.url, fetchOptions(request, signal));
  } catch {
    signal.throwIfAborted();
    throw new ServerError({ cause: 'unreachable' });
  }
};
