import { failureOf } from '@/lib/model/failure';
import type { Session } from '@/lib/model/snapshot';
import { second } from '@/lib/model/time';
import type { Client } from '../client';
import { Runs } from '../snapshot/runs';
import { sessionOf, unknownSession } from '../snapshot/session';
import { Cache } from './cache';
import { Loader } from './loader';
import { RequestDeduper } from './request-deduper';

/** Another process may be running such a call, and its end would come with no event. */
const orphanRecheckMs = 30 * second;

/** Turns the cache into snapshots, first loading what they need. */
export class SnapshotBuilder {
  readonly cache = new Cache();
  readonly loads = new RequestDeduper((event) => this.cache.apply(event));
  readonly loader: Loader;

  constructor(
    private readonly client: Client,
    private readonly deafSince: () => number | undefined,
  ) {
    this.loader = new Loader(client, this.cache, this.loads);
  }

  async one(id: string, since: number) {
    await this.loader.withSubagents(id, since);
    return this.snapshot(id) ?? unknownSession(this.client.http.origin, id);
  }

  /** The `wanted` sessions and the running ones. A subagent is part of the run that waits on it. */
  async all(wanted: string[], since: number) {
    const unreadable = new Map<string, unknown>();
    const used = new Set<string>();
    const load = (id: string) =>
      this.loader.withSubagents(id, since).then(
        (ids) => ids.map((usedId) => used.add(usedId)),
        (error) => unreadable.set(id, error),
      );
    await Promise.all(wanted.map(load));
    const others = [...this.cache.statuses.keys()].filter((id) => !wanted.includes(id));
    await Promise.all(others.map(load));

    // A directory whose plugin hangs while loading runs nothing, and mustn't hide the others.
    for (const [id, error] of unreadable) {
      if (this.cache.statuses.has(id) || used.size === 0) throw error;
    }
    const isTop = (id: string) =>
      !this.cache.statuses.has(this.cache.sessions.get(id)?.parentID ?? '');
    const sessions = [...wanted, ...others.filter(isTop)].flatMap((id): Session | [] => {
      if (!unreadable.has(id)) return this.snapshot(id) ?? [];
      const failure = failureOf(unreadable.get(id));
      return { ...unknownSession(this.client.http.origin, id), failure };
    });
    return { sessions, used };
  }

  /** One request that shows that the server answers, and that no event was missed. */
  async probe(wanted: string[]) {
    const { sessions, statuses } = this.cache;
    const shown = wanted.flatMap((id) => sessions.get(id) ?? []);
    const directories = [...shown, ...statuses.values()].map(({ directory }) => directory);
    const directory = this.loader.stalest(directories);
    if (directory === undefined) await this.client.version();
    else await this.loader.statuses(directory, Date.now());

    const runs = new Runs(this.cache);
    const owners = wanted.flatMap((id) => runs.orphans(id).map(({ sessionID }) => sessionID));
    await Promise.all(owners.map((id) => this.loader.tail(id, Date.now() - orphanRecheckMs)));
  }

  isWindingDown() {
    const runs = new Runs(this.cache);
    const { tails, statuses } = this.cache;
    return [...tails.keys()].some((id) => runs.isRunning(id) && !statuses.has(id));
  }

  keepOnly(ids: Set<string>) {
    const { sessions, tails, observations, statuses } = this.cache;
    for (const id of [...sessions.keys(), ...tails.keys(), ...observations.keys()]) {
      if (ids.has(id) || statuses.has(id)) continue;
      this.cache.forget(id);
      this.loader.expire(id);
    }
  }

  private snapshot(id: string) {
    const { http } = this.client;
    const info = this.cache.sessions.get(id);
    const context = { runs: new Runs(this.cache), http, deafSince: this.deafSince() };
    return info && sessionOf(context, info);
  }
}
