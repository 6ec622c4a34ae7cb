import { RequestCache } from '@/lib/backends/kit/request-cache';
import { earlyEndLifeMs } from '@/lib/model/early-end';
import { ignoreNotFound, ServerError } from '@/lib/model/failure';
import { msg } from '@/lib/model/message';
import { logFailure } from '@/lib/platform/log';
import type { Client } from '../client';
import { earlyEndOf } from '../snapshot/early-end';
import { mayBeMcp } from '../snapshot/links';
import { type Cache, directoryOf, type Entry } from './cache';
import { isEdit, type ServerEvent } from './events';
import { callKey, Transcript } from './transcript';

const parts = ['info', 'transcript', 'requests'] as const;

/** Fills the cache. Each load is made unless one like it began at `since` or later. */
export class Loader {
  readonly deduper = new RequestCache<ServerEvent>((event) => this.apply(event));

  constructor(
    private readonly client: Client,
    private readonly cache: Cache,
  ) {}

  /** Takes an event in, and marks what it has outdated. */
  onEvent(event: ServerEvent) {
    const { cache, deduper } = this;
    deduper.onEvent(event);
    if (event.type === 'server.connected') return deduper.expireAll();
    if (event.type === 'mcp') {
      for (const directory of cache.mcpServers.keys()) deduper.expire(`mcp ${directory}`);
      return;
    }
    const { type, sessionID: id } = event;
    if (type === 'started' || type === 'ended') this.expire(id);
    if (type === 'info' || type === 'requests') deduper.expire(`${type} ${id}`);

    const entry = cache.entry(id);
    if (type === 'ended' || type === 'session.step.started') {
      entry.reports.clear();
      entry.outputs.clear();
    }
    if (type === 'session.tool.progress') {
      const key = callKey(event.assistantMessageID, event.id);
      entry.reports.set(key, { ...entry.reports.get(key), ...event.metadata });
    }
    if (type === 'output' && event.text)
      entry.loops.addText(event.text.assistantMessageID, event.text.delta);
    if (type === 'requests' && !entry.requests?.length) entry.askedAt = Date.now();
    if (type !== 'info') entry.progressAt = Date.now();
  }

  expire(id: string) {
    for (const part of parts) this.deduper.expire(`${part} ${id}`);
  }

  active(since: number) {
    return this.deduper.load(
      'active',
      since,
      () => this.client.active(),
      (statuses) => {
        const before = this.cache.active;
        this.cache.active = new Map(Object.entries(statuses).map(([id, { type }]) => [id, type]));
        for (const id of [...before.keys(), ...this.cache.active.keys()]) {
          if (before.has(id) !== this.cache.active.has(id)) this.expire(id);
        }
      },
    );
  }

  info(entry: Entry, since: number) {
    return this.deduper.load(
      `info ${entry.id}`,
      since,
      () => this.client.session(entry.id).catch(ignoreNotFound),
      (info) => {
        entry.info = info;
      },
    );
  }

  /** All that a snapshot of the session needs but its commands' output. A failure is recorded. */
  async session(entry: Entry, since: number) {
    try {
      await this.info(entry, since);
      if (!this.cache.active.has(entry.id)) await this.rested(entry, since);
      if (this.cache.active.has(entry.id)) await this.running(entry, since);
      entry.error = undefined;
    } catch (error) {
      entry.error = error;
    }
  }

  private async running(entry: Entry, since: number) {
    const status = this.cache.active.get(entry.id) ?? '';
    if (!entry.info) throw new ServerError({ cause: 'not-understood', status: 404 });
    if (status !== 'running') {
      const text = msg('opencode_unknown_status', status);
      throw new ServerError({ cause: 'not-understood', text });
    }
    entry.isCutOff = false;
    await Promise.all([this.transcript(entry, since), this.requests(entry, since)]);

    const calls = this.cache.runningCalls(entry);
    const directory = directoryOf(entry);
    if (directory !== undefined && calls.some(mayBeMcp)) await this.mcpServers(directory);
  }

  /** Finds out whether the last run ended, or died with the server. */
  private async rested(entry: Entry, since: number) {
    const looksCutOff = async (from: number) => {
      const { busy, idle = 0 } = entry.info?.time ?? {};
      const hasRested = busy !== undefined && idle >= busy;
      const isLongAgo = Date.now() - this.client.http.localTime(idle) > earlyEndLifeMs;
      if (!entry.info || (hasRested && isLongAgo)) return false;
      // After an orderly end it is read only to see whether that came early.
      const reading = this.transcript(entry, from);
      await (hasRested ? reading.catch((error) => logFailure('transcript', error)) : reading);
      if (hasRested) return false;
      const { openCalls = [], hasEnded } = entry.transcript ?? {};
      return openCalls.length > 0 || (busy !== undefined && !hasEnded);
    };
    if (!(await looksCutOff(since))) entry.isCutOff = false;
    else if (!entry.isCutOff) {
      // A run that began or ended between two reads looks the same, but not to reads in this order.
      const now = Date.now();
      await this.info(entry, now);
      const stillLooksSo = await looksCutOff(now);
      await this.active(Date.now());
      entry.isCutOff = stillLooksSo && !this.cache.active.has(entry.id);
    }
  }

  private transcript(entry: Entry, since: number) {
    return this.deduper.load(
      `transcript ${entry.id}`,
      since,
      () => this.client.tail(entry.id),
      (messages) => {
        entry.transcript = new Transcript(messages, earlyEndOf(messages));
      },
    );
  }

  private requests(entry: Entry, since: number) {
    const store = (requests: Entry['requests']) => {
      entry.requests = requests;
      entry.requestsUnreadSince = undefined;
    };
    return this.deduper
      .load(`requests ${entry.id}`, since, () => this.client.requests(entry.id), store)
      .catch((error) => {
        if (entry.requestsUnreadSince === undefined) logFailure('requests', error);
        entry.requestsUnreadSince ??= entry.requests ? Date.now() : 0;
        entry.requests = undefined;
      });
  }

  /** Without them, a call merely has no Skip call. */
  private mcpServers(directory: string) {
    const load = () => this.client.mcpServers(directory);
    return this.deduper
      .load(`mcp ${directory}`, 0, load, (servers) => {
        this.cache.mcpServers.set(
          directory,
          servers.map(({ name }) => name),
        );
      })
      .catch((error) => void logFailure('MCP servers', error));
  }

  /** It is called again for an event that overtook a response. */
  private apply(event: ServerEvent) {
    if (event.type === 'started') this.cache.active.set(event.sessionID, 'running');
    else if (event.type === 'ended') this.cache.active.delete(event.sessionID);
    else if (isEdit(event)) {
      const fits = this.cache.entries.get(event.sessionID)?.transcript?.apply(event);
      if (fits === false) this.deduper.expire(`transcript ${event.sessionID}`);
    }
  }
}
