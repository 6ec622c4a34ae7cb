import { second } from '@/lib/model/time';
import { logFailure } from '@/lib/platform/log';
import type { Client } from '../client';
import { callsTo, shellIds } from '../snapshot/links';
import { type Cache, directoryOf, type Entry } from './cache';
import type { ToolCall } from './transcript';

/** Most commands are over sooner, and cost a poll no request. */
export const youngShellMs = 2 * second;

const tailBytes = 600;
const windowBytes = 2000;

/** One request gives the size and some text. The text is from where the output ended last time. */
async function readWindow(client: Client, directory: string, shellId: string, lastSize: number) {
  const cursor = Math.max(0, lastSize - tailBytes);
  const { size, output = '' } = await client.output(directory, shellId, cursor, windowBytes);
  const lines = output.split('\n');
  // The window's edges cut through lines.
  const whole = lines.slice(cursor > 0 ? 1 : 0, cursor + windowBytes < size ? -1 : undefined);
  return { size, text: whole.join('\n') || output };
}

/** What a call's command has printed. Undefined where that can't be known. */
async function outputOf(client: Client, cache: Cache, entry: Entry, { key, ranAt = 0 }: ToolCall) {
  const directory = directoryOf(entry);
  if (directory === undefined) return undefined;
  if (!shellIds(cache, entry).has(key)) entry.shells = await client.shells(directory);
  const ids = shellIds(cache, entry);
  const shellId = ids.get(key);
  if (shellId !== undefined)
    return readWindow(client, directory, shellId, entry.outputs.get(key)?.size ?? 0);

  // A hook may hang before the command starts, but it may also have rewritten the command.
  const mayHaveOne = entry.shells?.some(
    ({ id, metadata, time }) =>
      ![...ids.values()].includes(id) &&
      (metadata?.sessionID ?? entry.id) === entry.id &&
      (time?.started ?? ranAt) >= ranAt,
  );
  return mayHaveOne ? undefined : { size: 0 };
}

/** No event tells of a command's output, so it is asked for, once it is `minAgeMs` old. */
export async function readOutputs(client: Client, cache: Cache, entry: Entry, minAgeMs = 0) {
  for (const call of callsTo(cache, entry, 'shell')) {
    if (minAgeMs > 0 && Date.now() - client.http.localTime(call.ranAt ?? 0) < minAgeMs) continue;
    const readAt = Date.now();
    const output = await outputOf(client, cache, entry, call).catch(
      (error) => void logFailure('shell output', error),
    );
    const before = entry.outputs.get(call.key) ?? { size: 0, readAt: 0 };
    if (before.readAt > readAt) continue;
    const grewAt = output?.size === before.size ? before.grewAt : Date.now();
    entry.outputs.set(
      call.key,
      output ? { ...output, readAt, grewAt } : { ...before, hasFailed: true },
    );
  }
}
