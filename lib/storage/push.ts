import browser from 'webextension-polyfill';
import { storage } from 'wxt/utils/storage';
import type { Message } from '@/lib/model/message';
import { isLoopback, patternOf, webOrigin } from '@/lib/model/origins';
import type { Push } from '@/lib/model/push';
import { changeSettings, type PushSettings } from './settings';
import { isGranted, releaseHosts } from './sites';

/** A push that could not be delivered, or a heartbeat. It holds no address. */
export interface Undelivered {
  at: number;
  reason: Message;
}

type LostPush = Undelivered & Pick<Push, 'title'>;

/** It stays until the user dismisses it or changes the address, since that message is lost. */
export const failedPush = storage.defineItem<LostPush | null>('local:failedPush', {
  version: 1,
  fallback: null,
});

export const failedHeartbeat = storage.defineItem<Undelivered | null>('session:failedHeartbeat');

/** The address that the browser's prompt is about. The prompt may close the popup that asked. */
const requested = storage.defineItem<PushSettings | null>('session:requestedPush');

/** Must be called straight from a click, or the browser won't ask. Resolves to the user's answer. */
export async function askToReach(address: string) {
  const { origin } = new URL(address);
  return isLoopback(origin) || browser.permissions.request({ origins: [patternOf(origin)] });
}

/** Saves an address if the user lets the browser reach it. It too must be called from a click. */
export async function requestPush(changes: PushSettings) {
  const address = changes.url ?? changes.heartbeatUrl ?? '';
  const [isAllowed] = await Promise.all([askToReach(address), requested.setValue(changes)]);
  if (isAllowed) await changePush(changes);
  await requested.removeValue();
  return isAllowed;
}

/** For the worker, when a permission is added: finishes a `requestPush` whose page has closed. */
export async function saveRequestedPush() {
  const changes = await requested.getValue();
  const origin = webOrigin(changes?.url ?? changes?.heartbeatUrl);
  if (!changes || !origin || !(await isGranted(origin))) return;
  await changePush(changes);
  await requested.removeValue();
}

export async function changePush(changes: PushSettings) {
  let before: PushSettings = {};
  const after = await changeSettings(({ push = {}, ...settings }) => {
    before = push;
    const { url, format, heartbeatUrl } = { ...push, ...changes };
    const kept = { url, format: url && format, heartbeatUrl };
    return url || heartbeatUrl ? { ...settings, push: kept as PushSettings } : settings;
  });
  await ('url' in changes ? failedPush : failedHeartbeat).removeValue();
  await releaseHosts(
    [before.url, before.heartbeatUrl].flatMap((it) => webOrigin(it) ?? []),
    after,
  );
}
