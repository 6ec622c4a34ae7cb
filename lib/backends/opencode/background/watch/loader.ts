import type { RequestCache } from '@/lib/backends/kit/request-cache';
import { hasStatus, ignoreNotFound, ServerError } from '@/lib/model/failure';
import { clip, msg } from '@/lib/model/message';
import { logFailure } from '@/lib/platform/log';
import type { Client } from '../client';
import { knownStatuses } from '../schema';
import { mayBeMcp } from '../snapshot/mcp';
import { Runs } from '../snapshot/runs';
import { childIdOf, openParts } from '../snapshot/transcript';
import type { Cache } from './cache';
import type { ServerEvent } from './events';

const ignore = () => {};

/** For a request whose failure shows nowhere else. */
const logged = <Result>(place: string, request: Promise<Result>) =>
  request.catch((error) => {
    logFailure(place, error);
    throw error;
  });

/** Fills the cache. Each `since` is how recent a copy has to be to save its request. */
export class Loader {
  /** When a directory's statuses last arrived, which shows that the server is up. */
  statusesReadAt = 0;
  private readonly requestsReadAt = new Map<string, number>();

  constructor(
    private readonly client: Client,
    private readonly cache: Cache,
    private readonly deduper: RequestCache<ServerEvent>,
  ) {}

  expire(id: string) {
    this.deduper.expire(`info ${id}`);
    this.deduper.expire(`tail ${id}`);
  }

  /** Of the directories that have responded, the one whose statuses were read longest ago. */
  stalest(directories: string[]) {
    const readAt = (directory: string) => this.deduper.startedAt(`statuses ${directory}`);
    return directories.filter(readAt).sort((a, b) => readAt(a) - readAt(b))[0];
  }

  /** All that a snapshot of a session needs. Returns the ids of the sessions that it drew on. */
  async withSubagents(id: string, since: number, above: string[] = []): Promise<string[]> {
    const directory = (await this.info(id))?.directory;
    if (directory === undefined || above.includes(id)) return [id];
    await Promise.all([this.statuses(directory, since), this.requests(directory, since)]);
    this.checkStatus(id);
    await this.tail(id, since);

    const runs = new Runs(this.cache);
    const childIds = openParts(runs.tail(id)).flatMap((part) => childIdOf(part) ?? []);
    const askers = [...this.cache.requests.values()].filter((it) => it.directory === directory);
    const related = await Promise.all([
      ...childIds.map((childId) => this.withSubagents(childId, since, [...above, id])),
      ...askers.map(({ sessionID }) => this.ancestry(sessionID)),
    ]);
    if (runs.liveParts(id).some(mayBeMcp)) await this.mcpTools(directory);
    return [id, ...related.flat()];
  }

  statuses(directory: string, since: number) {
    const request = () => this.client.statuses(directory);
    return this.deduper.load(`statuses ${directory}`, since, request, (statuses) => {
      this.statusesReadAt = Date.now();
      for (const id of this.cache.setStatuses(directory, statuses)) {
        this.deduper.expire(`tail ${id}`);
        const endedAt = statuses[id] ? undefined : Date.now();
        this.cache.note(id, { endedAt, progressAt: undefined });
      }
    });
  }

  async tail(id: string, since: number) {
    const request = () => this.client.tail(id);
    try {
      await this.deduper.load(`tail ${id}`, since, request, (tail) =>
        this.cache.tails.set(id, tail),
      );
    } catch (error) {
      if (!this.wasDeleted(id, error)) throw error;
      this.cache.tails.delete(id);
    }
  }

  /** A session's directory never changes, so an old copy is better than none. */
  private async info(id: string) {
    const { sessions } = this.cache;
    const request = () => this.client.session(id);
    try {
      await this.deduper.load(`info ${id}`, 0, request, (info) => sessions.set(id, info));
    } catch (error) {
      // A deleted session may be listed as running for a while yet.
      if (sessions.has(id) && !this.wasDeleted(id, error)) return sessions.get(id);
      ignoreNotFound(error);
      this.cache.forget(id);
    }
    return sessions.get(id);
  }

  /** A 404 for a session that is listed as running is a fault, and must not end its run. */
  private wasDeleted(id: string, error: unknown) {
    return hasStatus(error, 404) && !this.cache.statuses.has(id);
  }

  private checkStatus(id: string) {
    const type = this.cache.statuses.get(id)?.type;
    if (type === undefined || knownStatuses.includes(type)) return;
    const text = msg('opencode_unknown_status', clip(type, 40));
    throw new ServerError({ cause: 'not-understood', text });
  }

  /** Used only to tell which session a leftover request belongs to. */
  private async ancestry(id: string, below: string[] = []): Promise<string[]> {
    const parentId = (await this.info(id).catch(ignore))?.parentID;
    const ids = [...below, id];
    return parentId && !ids.includes(parentId) ? this.ancestry(parentId, ids) : ids;
  }

  /** Without them a run can still be shown and stopped, though not judged. */
  private async requests(directory: string, since: number) {
    const { unreadRequests } = this.cache;
    const request = () => logged('requests', this.client.requests(directory));
    try {
      await this.deduper.load(`requests ${directory}`, since, request, (requests) => {
        this.cache.setRequests(directory, requests);
        this.requestsReadAt.set(directory, Date.now());
        unreadRequests.delete(directory);
      });
    } catch {
      unreadRequests.set(directory, this.requestsReadAt.get(directory) ?? 0);
    }
  }

  /** Without them, no call is taken for an MCP server's. */
  private mcpTools(directory: string) {
    const request = () => logged('mcp', this.client.mcpTools(directory));
    return this.deduper
      .load(`mcp ${directory}`, 0, request, (tools) => this.cache.mcpTools.set(directory, tools))
      .catch(ignore);
  }
}
