import type { Client } from '../client';
import { mayBeMcp } from '../snapshot/mcp';
import { Runs } from '../snapshot/runs';
import { childIdOf, openParts } from '../snapshot/transcript';
import type { Cache } from './cache';
import type { RequestDeduper } from './request-deduper';

/** Fills the cache. Each `since` is how recent a copy has to be to save its request. */
export class Loader {
  constructor(
    private readonly client: Client,
    private readonly cache: Cache,
    private readonly loads: RequestDeduper,
  ) {}

  expire(id: string) {
    this.loads.expire(`info ${id}`);
    this.loads.expire(`tail ${id}`);
  }

  /** Of the directories that have answered, the one whose statuses were read longest ago. */
  stalest(directories: string[]) {
    const readAt = (directory: string) => this.loads.startedAt(`statuses ${directory}`);
    return directories.filter(readAt).sort((a, b) => readAt(a) - readAt(b))[0];
  }

  /** All that a snapshot of a session needs. Returns the ids of the sessions that it drew on. */
  async withSubagents(id: string, since: number, above: string[] = []): Promise<string[]> {
    const directory = (await this.info(id))?.directory;
    if (directory === undefined || above.includes(id)) return [id];
    await Promise.all([this.statuses(directory, since), this.requests(directory, since)]);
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
    return this.loads.load(`statuses ${directory}`, since, request, (statuses) => {
      for (const id of this.cache.setStatuses(directory, statuses)) {
        this.loads.expire(`tail ${id}`);
        if (!statuses[id]) this.cache.note(id, { endedAt: Date.now() });
      }
    });
  }

  tail(id: string, since: number) {
    const request = () => this.client.tail(id);
    return this.loads.load(`tail ${id}`, since, request, (tail) => this.cache.tails.set(id, tail));
  }

  async info(id: string) {
    const request = () => this.client.session(id);
    await this.loads.load(`info ${id}`, 0, request, (info) => {
      if (info) this.cache.sessions.set(id, info);
      else this.cache.forget(id);
    });
    return this.cache.sessions.get(id);
  }

  private async ancestry(id: string, below: string[] = []): Promise<string[]> {
    const parentId = (await this.info(id))?.parentID;
    const ids = [...below, id];
    return parentId && !ids.includes(parentId) ? this.ancestry(parentId, ids) : ids;
  }

  private requests(directory: string, since: number) {
    const request = () => this.client.requests(directory);
    return this.loads.load(`requests ${directory}`, since, request, (requests) =>
      this.cache.setRequests(directory, requests),
    );
  }

  private mcpTools(directory: string) {
    const request = () => this.client.mcpTools(directory);
    return this.loads.load(`mcp ${directory}`, 0, request, (tools) => {
      this.cache.mcpTools.set(directory, tools);
    });
  }
}
