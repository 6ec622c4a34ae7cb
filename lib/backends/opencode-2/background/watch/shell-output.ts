import type { ToolCall } from '@/lib/backends/kit/opencode/calls';
import { optional } from '@/lib/backends/kit/polling';
import { second } from '@/lib/model/time';
import type { Client } from '../client';
import { isSince, shellIds } from '../snapshot/links';
import type { Tracker } from './tracker';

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
async function outputOf(session: Tracker, call: ToolCall) {
  const { directory, outputs } = session;
  const { client } = session.cache;
  if (directory === undefined) return undefined;
  if (!shellIds(session).has(call.id)) session.shells = await client.shells(directory);
  const ids = shellIds(session);
  const shellId = ids.get(call.id);
  if (shellId) return readWindow(client, directory, shellId, outputs.get(call.id)?.size ?? 0);

  // A hook may hang before the command starts, but it may also have rewritten the command.
  const mayHaveOne = session.shells?.some(
    ({ id, metadata, time }) =>
      ![...ids.values()].includes(id) &&
      (metadata?.sessionID ?? session.id) === session.id &&
      isSince(session, call, time?.started),
  );
  return mayHaveOne ? undefined : { size: 0 };
}

/** No event tells of a command's output, so it is asked for, once it is `minAgeMs` old. */
export async function readOutputs(session: Tracker, minAgeMs = 0) {
  const { outputs } = session;
  for (const call of session.runningCalls.filter(({ tool }) => tool === 'shell')) {
    const readAt = Date.now();
    if (minAgeMs > 0 && readAt - (call.startedAt ?? 0) < minAgeMs) continue;
    const output = await outputOf(session, call).catch(optional('shell output'));
    const before = outputs.get(call.id) ?? { size: 0, readAt: 0 };
    if (before.readAt > readAt) continue;
    const grewAt = output?.size === before.size ? before.grewAt : Date.now();
    outputs.set(call.id, output ? { ...output, readAt, grewAt } : { ...before, hasFailed: true });
  }
}
