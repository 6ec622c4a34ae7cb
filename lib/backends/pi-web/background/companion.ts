import * as v from 'valibot';
import source from '@/companion/unstick.ts?raw';
import type { Companion } from '@/lib/background/backend';
import { ServerError } from '@/lib/model/failure';
import { msg } from '@/lib/model/message';
import { minute, second } from '@/lib/model/time';
import { type Client, commandsSchema } from './client';

const setupName = 'unstick-setup';
const bundledVersion = Number(source.match(/^const version = (\d+);$/m)?.[1]);
const maintenanceMs = 30 * second;

export const companionOffer = { explanation: msg('pi_companion_explanation'), source };

/** A session in which the companion's command is known to be registered. */
export interface Channel {
  sessionId: string;
  command: string;
  version: number;
}

function channelIn(
  sessionId: string,
  commands: v.InferOutput<typeof commandsSchema>['commands'],
  name: string,
): Channel | undefined {
  const version = commands
    .find((command) => command.name === name)
    ?.description?.match(/^Unstick companion v(\d+)/)?.[1];
  return version ? { sessionId, command: name, version: Number(version) } : undefined;
}

/** Finds, installs and speaks to the companion on one server. */
export class CompanionClient implements Companion {
  /** As of the last look, which is good enough to decide what to offer. */
  isInstalled = false;
  private lookedAt = 0;

  constructor(private readonly client: Client) {}

  /** A look that changes nothing on the server. */
  async refreshInstalled(cwd: string | undefined) {
    if (!cwd || Date.now() - this.lookedAt < minute) return;
    this.lookedAt = Date.now();
    await this.findFile(cwd).catch(() => {});
  }

  /** The session's own command, if it has one. */
  async inSession(sessionId: string, signal: AbortSignal) {
    return channelIn(sessionId, await this.client.commands(sessionId, signal), 'unstick');
  }

  /** For a session that takes no commands, or was loaded before the companion was installed. */
  async beside(cwd: string | undefined, signal: AbortSignal) {
    const file = await this.findFile(cwd ?? (await this.anyFolder(signal)));
    return file ? this.openScratch(await this.scratchFolder(signal), 'unstick', signal) : undefined;
  }

  /** Only through a channel: pi would hand an unknown command to the model as a prompt. */
  send({ sessionId, command }: Channel, words: string[], signal: AbortSignal) {
    const message = `/${command} ${words.join(' ')}`;
    // As a steering message, its end doesn't tell the page that the run has ended.
    const prompt = { type: 'prompt', message, streamingBehavior: 'steer' };
    return this.client.command(sessionId, prompt, signal);
  }

  /** The API can upload only to a scratch folder, so the upload is run once to copy itself home. */
  async setUp(signal: AbortSignal) {
    const { http } = this.client;
    const cwd = await this.scratchFolder(signal);
    const name = `${setupName}.ts`;
    const folder = cwd.split(/[\\/]/).filter(Boolean).map(encodeURIComponent).join('/');
    const upload = { field: 'files', name, text: source };
    const uploadPath = `/api/files/${folder}?type=upload&conflict=overwrite`;
    await http.request(uploadPath, v.unknown(), { upload, signal });

    const plugin = { source: `${cwd}/${name}`, scope: 'global', cwd };
    await http.request('/api/plugins', v.unknown(), {
      json: { action: 'install', ...plugin },
      signal,
    });
    try {
      const channel = await this.openScratch(cwd, setupName, signal);
      if (channel) await this.send(channel, ['install'], signal);
      if (channel && (await this.findFile(cwd))) return channel;
      throw new ServerError({ cause: 'not-understood', text: msg('pi_companion_did_not_load') });
    } finally {
      await http.request('/api/plugins', v.unknown(), { json: { action: 'remove', ...plugin } });
    }
  }

  async status() {
    const signal = AbortSignal.timeout(maintenanceMs);
    const path = await this.findFile(await this.anyFolder(signal));
    const channel =
      path && (await this.openScratch(await this.scratchFolder(signal), 'unstick', signal));
    const installed = path ? { path, version: channel ? channel.version : 0 } : undefined;
    return { ...companionOffer, name: msg('pi_companion'), bundledVersion, installed };
  }

  async install() {
    const signal = AbortSignal.timeout(maintenanceMs);
    const { sessionId } = await this.setUp(signal);
    // pi keeps extensions compiled, and would give new sessions the old version.
    await this.client.command(sessionId, { type: 'reload' }, signal);
  }

  async remove() {
    const signal = AbortSignal.timeout(maintenanceMs);
    const channel = await this.beside(undefined, signal);
    if (channel) await this.send(channel, ['remove'], signal);
  }

  private async findFile(cwd: string) {
    const schema = v.object({
      standaloneExtensions: v.optional(v.array(v.object({ path: v.string() })), []),
    });
    const path = `/api/plugins?cwd=${encodeURIComponent(cwd)}`;
    const { standaloneExtensions } = await this.client.http.request(path, schema);
    const file = standaloneExtensions.find(({ path }) => /[\\/]unstick\.ts$/.test(path))?.path;
    this.isInstalled = file !== undefined;
    return file;
  }

  private async anyFolder(signal: AbortSignal) {
    return (await this.client.list())[0]?.cwd ?? this.scratchFolder(signal);
  }

  private async scratchFolder(signal: AbortSignal) {
    const schema = v.object({ cwd: v.string() });
    return (await this.client.http.request('/api/default-cwd', schema, { json: {}, signal })).cwd;
  }

  /** An empty session: it is never saved or listed, and pi-web drops it by itself. */
  private async openScratch(cwd: string, name: string, signal: AbortSignal) {
    const schema = v.object({ sessionId: v.string(), data: commandsSchema });
    const options = { json: { cwd, type: 'get_commands' }, signal };
    const { sessionId, data } = await this.client.http.request('/api/agent/new', schema, options);
    return channelIn(sessionId, data.commands, name);
  }
}
