import * as v from 'valibot';
import source from '@/companion/unstick.ts?raw';
import type { Companion, Host } from '@/lib/background/backend';
import { hasCause, ServerError } from '@/lib/model/failure';
import { msg } from '@/lib/model/message';
import { minute, second, timeout } from '@/lib/model/time';
import { type Channel, channelIn, scratchFolder, send, withScratchSession } from './channel';
import { type Client, optional } from './client';
import type { SessionIndex } from './session-index';

const commandName = 'unstick';
const setupName = 'unstick-setup';
const bundledVersion = Number(source.match(/^const version = (\d+);$/m)?.[1]);
const maintenanceMs = 30 * second;
/** An install makes about this many requests, one after another. */
export const installRoundTrips = 12;

export const companionOffer = { explanation: msg('pi_companion_explanation'), source };

const pluginsSchema = v.object({
  packages: v.array(v.object({ source: v.string(), installedPath: v.optional(v.string()) })),
  standaloneExtensions: v.optional(v.array(v.object({ path: v.string() }))),
});
/** An upload that is, or may be, in the server's settings. */
const savedSchema = v.object({ registered: v.object({ source: v.string(), cwd: v.string() }) });
type Registration = v.InferOutput<typeof savedSchema>['registered'];

const didNotLoad = () =>
  new ServerError({ cause: 'not-understood', text: msg('pi_companion_did_not_load') });

/** Finds, installs and speaks to the companion on one server. */
export class CompanionClient implements Companion {
  /** As of the last lookup, which is good enough to decide what to offer. */
  isInstalled = false;
  private lookedUpAt = 0;
  private registered?: Registration;
  private setUpInTurn: Promise<unknown> = Promise.resolve();

  constructor(
    private readonly client: Client,
    private readonly index: SessionIndex,
    private readonly host: Host,
  ) {
    if (v.is(savedSchema, host.savedState)) this.registered = host.savedState.registered;
  }

  /** For a poll: it changes nothing on the server, and never throws. */
  async refreshInstalled(sessionId: string) {
    if (Date.now() - this.lookedUpAt < minute) return;
    const cwd = await this.index.folder(sessionId);
    if (!cwd) return;
    this.lookedUpAt = Date.now();
    await this.lookUp(cwd).catch(optional('companion lookup'));
  }

  /** Finishes the clean-up of an install that was cut off, as by the end of a worker. */
  async cleanUp() {
    if (this.registered) await this.inTurn(() => this.unregister()).catch(optional('clean-up'));
  }

  /** The session's own command, if it has one. */
  async inSession(sessionId: string, signal: AbortSignal) {
    return channelIn(sessionId, await this.client.commands(sessionId, signal), commandName);
  }

  /** Whether its file is on the server, by a fresh lookup if that works. */
  async isOnServer(sessionId: string, signal: AbortSignal) {
    await this.findFile(signal, sessionId).catch(optional('companion lookup'));
    return this.isInstalled;
  }

  /** For a session that takes no commands, or was loaded before the companion was installed. */
  sendFromScratch(words: string[], signal: AbortSignal) {
    return this.inScratch(signal, (channel) => {
      if (!channel) throw didNotLoad();
      return send(this.client, channel, words, signal);
    });
  }

  async status() {
    const signal = this.deadline();
    const path = await this.findFile(signal);
    const installed = path ? { path, version: await this.loadedVersion(signal) } : undefined;
    return { ...companionOffer, name: msg('pi_companion'), bundledVersion, installed };
  }

  /** The API can upload only to a scratch folder, so the upload is run once to copy itself home. */
  install(signal = this.deadline()) {
    return this.inTurn(async () => {
      const cwd = await scratchFolder(this.client, signal);
      await this.upload(cwd, signal);
      const isUpdate = (await this.lookUp(cwd)).file !== undefined;
      try {
        await this.register({ source: `${cwd}/${setupName}.ts`, cwd }, signal);
        await withScratchSession(this.client, { cwd, name: setupName, signal }, async (channel) => {
          if (!channel) throw didNotLoad();
          await send(this.client, channel, ['install'], signal);
        });
      } finally {
        await this.unregister().catch(optional('clean-up'));
      }
      if (!(await this.lookUp(cwd)).file) throw didNotLoad();
      if (isUpdate) await this.dropCompiledCopy(cwd, signal);
    });
  }

  async remove() {
    const signal = this.deadline();
    if (!(await this.findFile(signal))) return;
    // Only the companion can delete its file, so one that doesn't load is replaced first.
    if ((await this.loadedVersion(signal)) === 0) await this.install(signal);
    await this.sendFromScratch(['remove'], signal);
  }

  /** 0 if the file doesn't load. */
  private loadedVersion(signal: AbortSignal) {
    return this.inScratch(signal, (channel) => channel?.version ?? 0);
  }

  private async inScratch<Result>(
    signal: AbortSignal,
    use: (channel: Channel | undefined) => Promise<Result> | Result,
  ) {
    const cwd = await scratchFolder(this.client, signal);
    return withScratchSession(this.client, { cwd, name: commandName, signal }, use);
  }

  /**
   * pi keeps extensions compiled until a session reloads, or one opens in another folder. A reload
   * makes context-mode end the helper process that running calls share.
   */
  private async dropCompiledCopy(scratch: string, signal: AbortSignal) {
    const { client } = this;
    const [runningId] = (await client.running()).runningSessionIds;
    const cwd = (runningId && (await this.index.folder(runningId))) || scratch;
    await withScratchSession(client, { cwd, name: commandName, signal }, async (_, sessionId) => {
      if (!runningId) await client.command(sessionId, { type: 'reload' }, signal);
    });
  }

  private async upload(cwd: string, signal: AbortSignal) {
    const { http } = this.client;
    // Newer releases let nothing be written to a folder until it has been validated.
    await http
      .request('/api/cwd/validate', v.unknown(), { json: { cwd }, signal })
      .catch(optional('validate folder'));
    const folder = cwd.split(/[\\/]/).filter(Boolean).map(encodeURIComponent).join('/');
    const upload = { field: 'files', name: `${setupName}.ts`, text: source };
    const path = `/api/files/${folder}?type=upload&conflict=overwrite`;
    await http.request(path, v.unknown(), { upload, signal });
  }

  private async register(registration: Registration, signal: AbortSignal) {
    this.registered = registration;
    await this.host.saveState({ registered: registration });
    const json = { action: 'install', scope: 'global', ...registration };
    await this.client.http.request('/api/plugins', v.unknown(), { json, signal });
  }

  private async unregister(registration = this.registered) {
    if (!registration) return;
    const json = { action: 'remove', scope: 'global', ...registration };
    try {
      await this.client.http.request('/api/plugins', v.unknown(), { json });
    } catch (error) {
      // A refusal would only be repeated. `findFile` sees whatever is left.
      if (!hasCause(error, 'refused', 'not-understood')) throw error;
    }
    this.registered = undefined;
    await this.host.saveState({});
  }

  /** For the user's own actions, so it also takes out any upload that was left registered. */
  private async findFile(signal: AbortSignal, sessionId?: string) {
    const known = await this.index.folder(sessionId);
    const cwd = known ?? (await scratchFolder(this.client, signal));
    const { file, uploads } = await this.lookUp(cwd);
    for (const source of uploads) {
      await this.inTurn(() => this.unregister({ source, cwd })).catch(optional('clean-up'));
    }
    return file;
  }

  private async lookUp(cwd: string) {
    const path = `/api/plugins?cwd=${encodeURIComponent(cwd)}`;
    const { packages, standaloneExtensions } = await this.client.http.request(path, pluginsSchema);
    const file = standaloneExtensions?.find(({ path }) => /[\\/]unstick\.ts$/.test(path))?.path;
    this.isInstalled = file !== undefined;
    const uploads = packages
      .filter(({ source }) => /[\\/]unstick-setup\.ts$/.test(source))
      .map(({ source, installedPath }) => installedPath ?? source);
    return { file, uploads };
  }

  /** A clean-up must not take out the registration of an install that is under way. */
  private inTurn<Result>(work: () => Promise<Result>) {
    const result = this.setUpInTurn.then(work, work);
    this.setUpInTurn = result;
    return result;
  }

  private deadline() {
    return timeout(maintenanceMs + installRoundTrips * this.client.http.roundTripMs);
  }
}
