import { signal } from '@preact/signals';
import browser from 'webextension-polyfill';
import { isLoopback, patternOf, webOrigin } from '@/lib/model/origins';
import { storedSettings } from '@/lib/storage/settings';
import { storageSignal } from './stored';

export const settings = storageSignal(storedSettings);

const grants = signal<string[]>([]);
async function readGrants() {
  grants.value = (await browser.permissions.getAll()).origins ?? [];
}
browser.permissions.onAdded.addListener(readGrants);
browser.permissions.onRemoved.addListener(readGrants);
void readGrants();

/** Whether the browser lets Unstick send requests to an address. */
export function mayReach(address: string) {
  const origin = webOrigin(address);
  if (!origin) return false;
  const covering = [patternOf(origin), `${new URL(origin).protocol}//*/*`];
  return isLoopback(origin) || grants.value.some((grant) => covering.includes(grant));
}

/** A remote site is `off` unless both the user and the browser have said yes. */
export function accessTo(origin: string): 'on' | 'paused' | 'off' {
  const site = settings.value?.sites[origin];
  if (!isLoopback(origin) && !(site?.enabled && mayReach(origin))) return 'off';
  return site?.paused ? 'paused' : 'on';
}
