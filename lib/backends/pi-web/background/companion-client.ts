import source from 'virtual:companion';
import * as v from 'valibot';
import { version as ownVersion } from '@/companion/protocol';
import { optional } from '@/lib/backends/kit/polling';
import { hasCause, ServerError } from '@/lib/model/failure';
import { msg } from '@/lib/model/message';
import { minute, second, timeout } from '@/lib/model/time';
import { logFailure } from '@/lib/platform/log';
import type { Companion, Host } from '@/lib/watch/backend';
import { detail } from '@/lib/watch/http/response';
import {
  allowedScratchFolder,
  type Channel,
  channelIn,
  scratchFolder,
  send,
  withScratchSession,
} from './channel';
import type { Client } from './client';
import type { Feed } from './feed';
import type { SessionIndex } from './session-index';

const commandName = 'unstick';
const setupName = 'unstick-setup';
const usualPath = '~/.pi/agent/extensions/unstick.ts';
const maintenanceMs = 30 * second;
/** An install makes about this many requests, one after another. */
export const installRoundTrips = 12;

export const companionOffer = { explanation: msg('pi_companion_explanation'), source };

const pluginsSchema = v.object({
  packages: v.fallback(
    v.array(v.object({ source: v.string(), installedPath: detail(v.string()) })),
    [],
  ),
  standaloneExtensions: detail(v.array(v.object({ path: v.string() }))),
});
/** An upload that is, or may be, in the server's settings. */
const savedSchema = v.object({ registered: v.object({ source: v.string(), cwd: v.string() }) });
type Registration = v.InferOutput<typeof savedSchema>['registered'];

type Command = (words: string[]) => Promise<unknown>;

const didNotLoad = () =>
  new ServerError({ cause: 'not-understood', text: msg('pi_companion_did_not_load') });

/** Finds, installs and speaks to the companion on one server. */
export class CompanionClient implements Companion {
  private wasFound = false;
  /** Older releases don't list such files. There, only its command shows that it is installed. */
  private isListed = true;
  private wasAskedFor = false;
  private lookedUpAt = 0;
  /** By its command, for when the feed doesn't tell. 0 for a file that isn't seen to load. */
  private fileVersion?: number;
  private registered?: Registration;
  private setUpInTurn: Promise<unknown> = Promise.resolve();

  constructor(
    private readonly client: Client,
    private readonly index: SessionIndex,
    private readonly feed: Feed,
    private readonly host: Host,
  ) {
    if (v.is(savedSchema, host.savedState)) this.registered = host.savedState.registered;
  }

  /** As of the last lookup, which is good enough to decide what to offer. */
  get isInstalled() {
    return this.wasFound || this.feed.version !== undefined;
  }

  /** Unstick speaks to no other version than its own. */
  get isOwn() {
    return this.version === ownVersion;
  }

  get isNewer() {
    return (this.version ?? 0) > ownVersion;
  }

  get mayBeOwn() {
    return this.version ? this.isOwn : this.isInstalled || !(this.isListed || this.wasAskedFor);
  }

  get notice() {
    if (this.version === undefined || this.isOwn) return undefined;
    if (this.isNewer) return { text: msg('pi_companion_newer') };
    const text = msg(this.version === 2 ? 'pi_companion_harms' : 'pi_companion_older');
    return { text, offersUpdate: true };
  }

  /** For a poll: it changes nothing on the server, and never throws. */
  async refresh(runningId: string | undefined) {
    if (this.feed.version) this.fileVersion = undefined;
    if (this.feed.version || !runningId || Date.now() - this.lookedUpAt < minute) return;
    const cwd = await this.index.folder(runningId);
    if (!cwd) return;
    this.lookedUpAt = Date.now();
    try {
      if (!(await this.lookUp(cwd)).file) return;
      // A session runs, so a file that is up to date would have been loaded, and would answer.
      await this.feed.ask();
      if (!this.feed.version) this.fileVersion ??= 0;
    } catch (error) {
      logFailure('companion lookup', error);
    }
  }

  /** Finishes the clean-up of an install that was cut off, as by the end of a worker. */
  async cleanUp() {
    if (this.registered) await this.inTurn(() => this.unregister()).catch(optional('clean-up'));
  }

  /** Whether it can be given commands, by a fresh look. One that no session has loaded is loaded. */
  async isReady(sessionId: string, signal: AbortSignal) {
    if (!this.feed.state) await this.feed.probe();
    if (this.feed.version) return this.isOwn;
    await this.findFile(signal, sessionId).catch(optional('companion lookup'));
    // Not in a scratch session: with no companion to unload it, its end could harm other sessions.
    if (!this.isListed && !this.isInstalled) {
      const commands = await this.client.commands(sessionId, signal).catch(optional('commands'));
      if (commands) this.noteCommand(channelIn(sessionId, commands, commandName));
    } else if (this.isInstalled && !this.isOwn) await this.load(signal);
    return this.isOwn;
  }

  async command(words: string[], signal: AbortSignal) {
    await this.whenReachable(signal, (command) => command(words));
  }

  /** Without its feed, it is reached through a scratch session, which may take seconds to open. */
  whenReachable<Result>(signal: AbortSignal, use: (command: Command) => Promise<Result>) {
    const { feed } = this;
    if (feed.state) return use((words) => feed.command(words, signal));
    return this.fromScratch(signal, use);
  }

  async status() {
    const installed = await this.find(this.deadline());
    const { state } = this.feed;
    const endsProcesses = installed && state?.seesProcesses ? state.endsProcesses : undefined;
    const words = { name: msg('pi_companion'), notice: this.notice?.text };
    return { ...companionOffer, ...words, bundledVersion: ownVersion, installed, endsProcesses };
  }

  async setEndsProcesses(isOn: boolean) {
    await this.feed.command(['processes', isOn ? 'on' : 'off']);
  }

  /** The API can upload only to a scratch folder, so the upload is run once to copy itself home. */
  install(signal = this.deadline()) {
    return this.inTurn(async () => {
      const cwd = await allowedScratchFolder(this.client, signal);
      await this.upload(cwd, signal);
      const mayBeUpdate = (await this.lookUp(cwd)).file !== undefined || !this.isListed;
      try {
        await this.register({ source: `${cwd}/${setupName}.ts`, cwd }, signal);
        await withScratchSession(this.client, { cwd, name: setupName, signal }, async (channel) => {
          if (!channel) throw didNotLoad();
          await send(this.client, channel, ['install'], signal);
        });
      } finally {
        await this.unregister().catch(optional('clean-up'));
      }
      if (!(await this.lookUp(cwd)).file && this.isListed) throw didNotLoad();
      if (mayBeUpdate) await this.dropCompiledCopy(cwd, signal);
      await this.feed.probe();
      if (!this.feed.version) await this.load(signal);
      if (!this.isOwn && !this.isNewer) throw didNotLoad();
    });
  }

  async remove() {
    const signal = this.deadline();
    const installed = await this.find(signal);
    if (!installed) return;
    // Only the companion can delete its file, so one that doesn't load is replaced first.
    if (installed.version === 0) await this.install(signal);
    await this.fromScratch(signal, (command) => command(['remove']));
  }

  private get version() {
    return this.feed.version ?? this.fileVersion;
  }

  private async find(signal: AbortSignal) {
    const path = await this.findFile(signal);
    await (path || !this.isListed ? this.load(signal) : this.feed.probe());
    const version = this.version ?? 0;
    return path || this.wasFound ? { path: path ?? usualPath, version } : undefined;
  }

  private async load(signal: AbortSignal) {
    await this.inScratch(signal, (channel) => this.noteCommand(channel));
    await this.feed.probe();
  }

  private noteCommand(channel: Channel | undefined) {
    this.wasAskedFor = true;
    if (!this.isListed) this.wasFound = channel !== undefined;
    this.fileVersion = channel?.version ?? (this.wasFound ? 0 : undefined);
  }

  private fromScratch<Result>(signal: AbortSignal, use: (command: Command) => Promise<Result>) {
    return this.inScratch(signal, (channel) => {
      if (!channel) throw didNotLoad();
      return use((words) => send(this.client, channel, words, signal));
    });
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
    const folder = cwd.split(/[\\/]/).filter(Boolean).map(encodeURIComponent).join('/');
    const upload = { field: 'files', name: `${setupName}.ts`, text: source };
    const path = `/api/files/${folder}?type=upload&conflict=overwrite`;
    await this.client.http.request(path, v.unknown(), { upload, signal });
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
    const cwd = known ?? (await allowedScratchFolder(this.client, signal));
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
    this.isListed = standaloneExtensions !== undefined;
    if (this.isListed) this.wasFound = file !== undefined;
    if (!this.wasFound) this.fileVersion = undefined;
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
