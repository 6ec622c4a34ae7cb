import { second } from '@/lib/model/time';
import { logFailure } from '@/lib/platform/log';
import type { Client } from '../client';
import { callsTo, shellIds } from '../snapshot/links';
import { type Cache, directoryOf, type Entry } from './cache';
import type { ToolCall } from './transcript';

/** Most commands are over sooner, and cost a poll no request. */
export const youngShellMs = 2 * second;

/** How much a call's command has printed. Undefined where that can't be known. */
async function sizeOf(client: Client, cache: Cache, entry: Entry, { key, ranAt = 0 }: ToolCall) {
  const directory = directoryOf(entry);
  if (directory === undefined) return undefined;
  if (!shellIds(cache, entry).has(key)) entry.shells = await client.shells(directory);
  const ids = shellIds(cache, entry);
  const shellId = ids.get(key);
  if (shellId !== undefined) return client.outputSize(directory, shellId);

  // A hook may hang before the command starts, but it may also have rewritten the command.
  const mayHaveOne = entry.shells?.some(
    ({ id, metadata, time }) =>
      ![...ids.values()].includes(id) &&
      (metadata?.sessionID ?? entry.id) === entry.id &&
      (time?.started ?? ranAt) >= ranAt,
  );
  return mayHaveOne ? undefined : 0;
}

/** No event tells of a command's output, so its size is asked for, once it is `minAgeMs` old. */
export async function readOutputs(client: Client, cache: Cache, entry: Entry, minAgeMs = 0) {
  for (const call of callsTo(cache, entry, 'shell')) {
    if (minAgeMs > 0 && Date.now() - client.http.localTime(call.ranAt ?? 0) < minAgeMs) continue;
    const readAt = Date.now();
    const size = await sizeOf(client, cache, entry, call).catch(
      (error) => void logFailure('shell output', error),
    );
    const before = entry.outputs.get(call.key) ?? { size: 0, readAt: 0 };
    if (before.readAt > readAt) continue;
    const grewAt = size === before.size ? before.grewAt : Date.now();
    entry.outputs.set(
      call.key,
      size === undefined ? { ...before, hasFailed: true } : { size, readAt, grewAt },
    );
  }
}
