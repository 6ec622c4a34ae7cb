import { pathOf } from '@/lib/backends/kit/opencode/paths';
import { RequestCache } from '@/lib/backends/kit/request-cache';
import type { StreamCoverage } from '@/lib/backends/kit/stream-coverage';
import { idleSession, type Session, unreadableSession } from '@/lib/model/snapshot';
import { second } from '@/lib/model/time';
import { logFailure } from '@/lib/platform/log';
import type { Client } from '../client';
import { Runs } from '../snapshot/runs';
import { sessionOf } from '../snapshot/session';
import { Cache } from './cache';
import type { ServerEvent } from './events';
import { Loader } from './loader';

/** Another process may be running such a call, and its end would come with no event. */
const orphanRecheckMs = 30 * second;

/** Turns the cache into snapshots, first loading what they need. */
export class SnapshotBuilder {
  readonly cache = new Cache();
  readonly runs = new Runs(this.cache);
  readonly deduper = new RequestCache<ServerEvent>((event) => this.cache.apply(event));
  readonly loader: Loader;

  constructor(
    private readonly client: Client,
    private readonly coverage: StreamCoverage,
  ) {
    this.loader = new Loader(client, this.cache, this.deduper);
  }

  async read(id: string) {
    this.deduper.expireFailed();
    await this.loader.withSubagents(id, Date.now());
    return this.snapshot(id) ?? idleSession(id, this.pathOf(id));
  }

  /** Throws only if the server as a whole can't be read. */
  async poll(wanted: string[], since: number) {
    const startedAt = Date.now();
    this.deduper.expireFailed();
    await this.recheck(wanted);
    const { sessions, used, errors } = await this.build(wanted, since);
    // One directory can fail alone, as when its plugin hangs while loading.
    if (this.loader.statusesReadAt < startedAt) await this.client.version();
    for (const error of errors) logFailure('session', error);
    this.keepOnly(used);
    return sessions;
  }

  /** Requests only what the cache lacks, and nothing that has failed since the last poll. */
  async cached(wanted: string[]) {
    return (await this.build(wanted, 0)).sessions;
  }

  isWindingDown() {
    const { tails, statuses } = this.cache;
    return [...tails.keys()].some((id) => this.runs.isRunning(id) && !statuses.has(id));
  }

  /** The `wanted` sessions and the running ones. A subagent is part of the run that waits on it. */
  private async build(wanted: string[], since: number) {
    const errors = new Map<string, unknown>();
    const used = new Set<string>();
    const load = async (id: string) => {
      used.add(id);
      try {
        for (const usedId of await this.loader.withSubagents(id, since)) used.add(usedId);
      } catch (error) {
        errors.set(id, error);
      }
    };
    await Promise.all(wanted.map(load));
    const others = [...this.cache.statuses.keys()].filter((id) => !wanted.includes(id));
    await Promise.all(others.map(load));

    const isTop = (id: string) =>
      !this.cache.statuses.has(this.cache.sessions.get(id)?.parentID ?? '');
    const sessions = [...wanted, ...others.filter(isTop)].flatMap((id): Session | [] =>
      errors.has(id)
        ? unreadableSession(id, this.pathOf(id), errors.get(id))
        : (this.snapshot(id) ?? []),
    );
    return { sessions, used, errors: errors.values() };
  }

  /** Checks one directory for missed events. A failure shows when its sessions are built. */
  private async recheck(wanted: string[]) {
    const { sessions, statuses } = this.cache;
    const shown = wanted.flatMap((id) => sessions.get(id) ?? []);
    const directories = [...shown, ...statuses.values()].map(({ directory }) => directory);
    const directory = this.loader.stalest(directories);
    const owners = wanted.flatMap((id) => this.runs.orphans(id).map(({ sessionID }) => sessionID));
    await Promise.allSettled([
      directory !== undefined && this.loader.statuses(directory, Date.now()),
      ...owners.map((id) => this.loader.tail(id, Date.now() - orphanRecheckMs)),
    ]);
  }

  private keepOnly(ids: Set<string>) {
    const { sessions, tails, observations, statuses } = this.cache;
    for (const id of [...sessions.keys(), ...tails.keys(), ...observations.keys()]) {
      if (ids.has(id) || statuses.has(id)) continue;
      this.cache.forget(id);
      this.loader.expire(id);
    }
  }

  private snapshot(id: string) {
    const { runs, coverage, client } = this;
    const info = this.cache.sessions.get(id);
    return info && sessionOf({ runs, coverage, http: client.http }, info);
  }

  private pathOf(id: string) {
    return pathOf(this.client.http.origin, id, this.cache.sessions.get(id)?.directory);
  }
}
