import { hour } from '@/lib/model/time';
import type { Client } from '../client';
import type { Loader } from './loader';

// OpenCode has no list of what runs everywhere, and asking about a directory loads its plugins.
// So only the directories that were worked in lately are asked.
const lookBackMs = 24 * hour;
const mostDirectories = 10;

/** Finds runs that began before the event stream did, in directories that no tab shows. */
export async function discover(client: Client, loader: Loader, since: number) {
  // It is an extra: a failure here must not take the sessions that tabs show offline.
  const recent = await client.recentSessions(client.serverNow() - lookBackMs).catch(() => []);
  const directories = [...new Set(recent.map(({ directory }) => directory))];
  // One at a time, so that directories that hang can't take the connections that a stop needs.
  for (const directory of directories.slice(0, mostDirectories)) {
    await loader.statuses(directory, since).catch(() => {});
  }
}
