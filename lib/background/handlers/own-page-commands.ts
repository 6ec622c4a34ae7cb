import browser, { type Runtime } from 'webextension-polyfill';
import { refusedTrial, tryProfile } from '@/lib/backends/profile/background/trial';
import { msg } from '@/lib/model/message';
import { patternOf } from '@/lib/model/origins';
import type { LentHeaders } from '@/lib/model/presence';
import { timeout, unlessAborted } from '@/lib/model/time';
import { keyOf } from '@/lib/model/views';
import { t } from '@/lib/platform/i18n';
import { logFailure } from '@/lib/platform/log';
import { type Commands, type CompanionResponse, onMessage } from '@/lib/platform/messages';
import { checkSource } from '@/lib/profiles/check';
import { fillHeaders, readItems } from '@/lib/profiles/headers';
import type { Profile } from '@/lib/profiles/schema';
import { allows, isWatched } from '@/lib/storage/settings';
import { isGranted } from '@/lib/storage/sites';
import { thresholdsOn } from '@/lib/storage/thresholds';
import { Credentials, fuller } from '@/lib/watch/http/credentials';
import { HttpClient } from '@/lib/watch/http/http-client';
import type { WatcherRegistry } from '../registry';
import { direct } from '../routes/direct';
import { relay } from '../routes/relay';
import { sendHeartbeat, sendPush } from '../send-push';
import { goTo } from './go-to';
import { isOwnPage } from './senders';

async function manageCompanion(
  registry: WatcherRegistry,
  { server, action }: Parameters<Commands['companion']>[0],
): Promise<CompanionResponse> {
  const watcher = allows(registry.settings, server.origin, server.backend) && registry.open(server);
  if (!watcher) return {};
  try {
    const { companion } = await watcher.connection();
    if (action === 'install' || action === 'remove') await companion?.[action]();
    else if (action !== 'status') await companion?.setEndsProcesses(action === 'end-processes');
    return { status: await companion?.status() };
  } catch (error) {
    return { failure: logFailure(`companion ${action}`, error) };
  } finally {
    registry.endIfNotNeeded(watcher);
  }
}

/** From an open tab of the app, since a profile that isn't saved has no overlay to lend them. */
async function borrowHeaders({ origin, headers }: Profile) {
  let found: LentHeaders = {};
  if (!headers) return found;
  for (const { id: tabId, url, incognito } of await browser.tabs.query({
    url: patternOf(origin),
  })) {
    if (tabId === undefined || incognito || !url?.startsWith(`${origin}/`)) continue;
    const injection = { target: { tabId }, func: readItems, args: [Object.values(headers)] };
    // A frozen tab runs nothing.
    const results = await unlessAborted(
      browser.scripting.executeScript(injection),
      timeout(2000),
    ).catch(() => []);
    const filled = fillHeaders(headers, (results[0]?.result ?? []) as (string | null)[]);
    found = fuller(found, filled);
  }
  return found;
}

/** Tries a profile, saved or not, by the routes that its watcher would take. */
async function testProfile(
  { settings, watchers }: WatcherRegistry,
  { source, session }: Parameters<Commands['testProfile']>[0],
) {
  const { profile } = checkSource(source);
  if (!profile) return refusedTrial(msg('profile_trouble_broken'));
  const { origin } = profile;
  if (!isWatched(settings, origin) || !(await isGranted(origin))) {
    return refusedTrial(msg('profile_test_not_enabled', origin));
  }
  const watcher = watchers.get(keyOf({ origin }));
  const headers = await borrowHeaders(profile);
  const missingHeaders = Object.keys(profile.headers ?? {}).filter((name) => !(name in headers));
  if (missingHeaders.length > 0 && Object.keys(headers).length === 0) {
    return refusedTrial(msg('profile_test_no_headers', origin));
  }
  const routes = { direct, relay: relay(() => watcher?.tabs.ids() ?? []) };
  const trial = await tryProfile(profile, session, {
    http: new HttpClient(origin, routes, undefined, new Credentials(headers)),
    thresholdsFor: thresholdsOn(settings, origin),
    watched: (id) => watcher?.sessions.view(id),
  });
  return { ...trial, missingHeaders };
}

/** What only the popup and the options may ask. */
export function handleOwnPageCommands(ready: Promise<WatcherRegistry>) {
  const registryFor = (sender: Runtime.MessageSender) =>
    isOwnPage(sender) ? ready : Promise.reject(new Error('Not for web pages'));
  onMessage('goTo', async ({ data, sender }) => goTo(await registryFor(sender), data));
  onMessage('companion', async ({ data, sender }) =>
    manageCompanion(await registryFor(sender), data),
  );
  onMessage('testPush', async ({ data: { address, format }, sender }) => {
    await registryFor(sender);
    const push = { title: 'Unstick', reason: t('push_test_text') };
    return format ? sendPush(address, format, push) : sendHeartbeat(address);
  });
  onMessage('testProfile', async ({ data, sender }) =>
    testProfile(await registryFor(sender), data),
  );
}
