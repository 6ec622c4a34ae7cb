import { signal } from '@preact/signals';
import browser from 'webextension-polyfill';
import { isLoopback, patternOf } from '@/lib/model/origins';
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

/** A remote site is `off` unless both the user and the browser have said yes. */
export function accessTo(origin: string): 'on' | 'paused' | 'off' {
  const site = settings.value?.sites[origin];
  const covering = [patternOf(origin), `${new URL(origin).protocol}//*/*`];
  const isGranted = grants.value.some((grant) => covering.includes(grant));
  if (!isLoopback(origin) && !(site?.enabled && isGranted)) return 'off';
  return site?.paused ? 'paused' : 'on';
}
