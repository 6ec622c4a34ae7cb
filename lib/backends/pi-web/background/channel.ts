import * as v from 'valibot';
import { optional } from '@/lib/backends/kit/polling';
import { second, timeout } from '@/lib/model/time';
import { type Client, commandsSchema } from './client';

/** A session in which the companion's command is known to be registered. */
export interface Channel {
  sessionId: string;
  command: string;
  version: number;
}

export function channelIn(
  sessionId: string,
  commands: v.InferOutput<typeof commandsSchema>['commands'],
  name: string,
): Channel | undefined {
  const version = commands
    .find((command) => command.name === name)
    ?.description?.match(/^Unstick companion v(\d+)/)?.[1];
  return version ? { sessionId, command: name, version: Number(version) } : undefined;
}

/** Only through a channel: pi would hand an unknown command to the model as a prompt. */
export function send(client: Client, channel: Channel, words: string[], signal: AbortSignal) {
  const message = `/${channel.command} ${words.join(' ')}`;
  // As a steering message, its end doesn't tell the page that the run has ended.
  const prompt = { type: 'prompt', message, streamingBehavior: 'steer' };
  return client.command(channel.sessionId, prompt, signal);
}

/** Makes pi-web's folder for sessions that have no project. */
export async function scratchFolder({ http }: Client, signal: AbortSignal) {
  const schema = v.object({ cwd: v.string() });
  return (await http.request('/api/default-cwd', schema, { json: {}, signal })).cwd;
}

/** Newer releases let nothing be read or written in that folder until it has been validated. */
export async function allowedScratchFolder(client: Client, signal: AbortSignal) {
  const cwd = await scratchFolder(client, signal);
  await client.http
    .request('/api/cwd/validate', v.unknown(), { json: { cwd }, signal })
    .catch(optional('validate folder'));
  return cwd;
}

/** Lends `use` the command `name` in an empty session, which is never saved or listed. */
export async function withScratchSession<Result>(
  client: Client,
  { cwd, name, signal }: { cwd: string; name: string; signal: AbortSignal },
  use: (channel: Channel | undefined, sessionId: string) => Promise<Result> | Result,
) {
  const schema = v.object({ sessionId: v.string(), data: commandsSchema });
  const options = { json: { cwd, type: 'get_commands' }, signal };
  const { sessionId, data } = await client.http.request('/api/agent/new', schema, options);
  const channel = channelIn(sessionId, data.commands, name);
  try {
    return await use(channel, sessionId);
  } finally {
    // A repair unloads it with no shutdown event. pi-web would send one on dropping it, and
    // context-mode would then end the helper process that other sessions' calls run in.
    const deadline = timeout(client.http.withLatency(2 * second));
    if (channel)
      await send(client, channel, ['repair'], deadline).catch(optional('scratch session'));
  }
}
