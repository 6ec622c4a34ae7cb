import type { Session } from '../../../session/snapshot';
import { second } from '../../../time';
import { troubleOf } from '../../../transport/trouble';
import type { Client } from '../client';
import { Runs } from '../snapshot/runs';
import { sessionOf, unknownSession } from '../snapshot/session';
import { Loader } from './loader';
import { Loads } from './loads';
import { Mirror } from './mirror';

/** Another process may be running such a call, and its end would come with no event. */
const orphanRecheckMs = 30 * second;

/** Turns the mirror into snapshots, first loading what they need. */
export class Survey {
  readonly mirror = new Mirror();
  readonly loads = new Loads((event) => this.mirror.apply(event));
  readonly loader: Loader;

  constructor(
    private readonly client: Client,
    private readonly deafSince: () => number | undefined,
  ) {
    this.loader = new Loader(client, this.mirror, this.loads);
  }

  async one(id: string, since: number) {
    await this.loader.family(id, since);
    return this.snapshot(id) ?? unknownSession(this.client.server.origin, id);
  }

  /** The `wanted` sessions and the running ones. A subagent is part of the run that waits on it. */
  async all(wanted: string[], since: number) {
    const unreadable = new Map<string, unknown>();
    const used = new Set<string>();
    const load = (id: string) =>
      this.loader.family(id, since).then(
        (ids) => ids.map((usedId) => used.add(usedId)),
        (error) => unreadable.set(id, error),
      );
    await Promise.all(wanted.map(load));
    const others = [...this.mirror.statuses.keys()].filter((id) => !wanted.includes(id));
    await Promise.all(others.map(load));

    // A directory whose plugin hangs while loading runs nothing, and mustn't hide the others.
    for (const [id, error] of unreadable) {
      if (this.mirror.statuses.has(id) || used.size === 0) throw error;
    }
    const isTop = (id: string) =>
      !this.mirror.statuses.has(this.mirror.sessions.get(id)?.parentID ?? '');
    const sessions = [...wanted, ...others.filter(isTop)].flatMap((id): Session | [] => {
      if (!unreadable.has(id)) return this.snapshot(id) ?? [];
      const trouble = troubleOf(unreadable.get(id));
      return { ...unknownSession(this.client.server.origin, id), trouble };
    });
    return { sessions, used };
  }

  /** One request that shows that the server answers, and that no event was missed. */
  async probe(wanted: string[]) {
    const { sessions, statuses } = this.mirror;
    const shown = wanted.flatMap((id) => sessions.get(id) ?? []);
    const directories = [...shown, ...statuses.values()].map(({ directory }) => directory);
    const directory = this.loader.stalest(directories);
    if (directory === undefined) await this.client.version();
    else await this.loader.statuses(directory, Date.now());

    const runs = new Runs(this.mirror);
    const owners = wanted.flatMap((id) => runs.orphans(id).map(({ sessionID }) => sessionID));
    await Promise.all(owners.map((id) => this.loader.tail(id, Date.now() - orphanRecheckMs)));
  }

  isWindingDown() {
    const runs = new Runs(this.mirror);
    const { tails, statuses } = this.mirror;
    return [...tails.keys()].some((id) => runs.isRunning(id) && !statuses.has(id));
  }

  keepOnly(ids: Set<string>) {
    const { sessions, tails, signs, statuses } = this.mirror;
    for (const id of [...sessions.keys(), ...tails.keys(), ...signs.keys()]) {
      if (ids.has(id) || statuses.has(id)) continue;
      this.mirror.forget(id);
      this.loader.expire(id);
    }
  }

  private snapshot(id: string) {
    const { server } = this.client;
    const info = this.mirror.sessions.get(id);
    const outlook = { runs: new Runs(this.mirror), server, deafSince: this.deafSince() };
    return info && sessionOf(outlook, info);
  }
}
