import type { StreamCoverage } from '@/lib/backends/kit/stream-coverage';
import { hasStatus, ignoreNotFound, ServerError } from '@/lib/model/failure';
import { clip, msg } from '@/lib/model/message';
import { missingSession, type Session, unreadableSession } from '@/lib/model/snapshot';
import { minute, second } from '@/lib/model/time';
import { logFailure } from '@/lib/platform/log';
import { knownStatuses } from '../schema';
import { sessionOf } from '../snapshot/session';
import type { Cache } from './cache';
import type { Tracker } from './tracker';
import { childIdOf } from './turns';

/** Another process may be running such a call, and its end would come with no event. */
const orphanRecheckMs = 30 * second;

const ignore = () => {};

/** A 404 for a session that is listed as running is a fault, and must not end its run. */
const wasDeleted = (session: Tracker, error: unknown) => hasStatus(error, 404) && !session.status;

/** Turns the cache into snapshots. Each `since` is how recent a copy has to be to save its request. */
export class SnapshotBuilder {
  constructor(
    private readonly cache: Cache,
    private readonly coverage: StreamCoverage,
  ) {}

  async read(id: string) {
    this.cache.requests.expireFailed();
    await this.load(id, Date.now());
    return this.snapshot(id) ?? missingSession(id, this.cache.sessions.of(id).path);
  }

  /** Throws only if the server as a whole can't be read. */
  async poll(wanted: string[], since: number) {
    const { cache } = this;
    const startedAt = Date.now();
    cache.requests.expireFailed();
    await this.recheck(wanted);
    const { sessions, used, errors } = await this.build(wanted, since);
    // One directory can fail alone, as when its plugin hangs while loading.
    if (cache.statusesReadAt < startedAt) await cache.client.version();
    for (const error of errors) logFailure('session', error);
    // One run after another may bring nothing, so a session is kept through a short rest.
    cache.sessions.keepOnly(used, ({ status, endedAt }) => status || startedAt - endedAt < minute);
    return sessions;
  }

  /** The `wanted` sessions and the running ones. A subagent is part of the run that waits on it. */
  async build(wanted: string[], since = 0) {
    const { cache } = this;
    const errors = new Map<string, unknown>();
    const load = (id: string) =>
      this.load(id, since).catch((error) => {
        errors.set(id, error);
        return id;
      });
    const used = await Promise.all(wanted.map(load));
    const others = [...cache.statuses.keys()].filter((id) => !wanted.includes(id));
    used.push(...(await Promise.all(others.map(load))));

    const isTop = (id: string) => !cache.statuses.has(cache.sessions.get(id)?.info?.parentID ?? '');
    const sessions = [...wanted, ...others.filter(isTop)].flatMap((id): Session | [] =>
      errors.has(id)
        ? unreadableSession(id, this.cache.sessions.of(id).path, errors.get(id))
        : (this.snapshot(id) ?? []),
    );
    return { sessions, used: used.flat(), errors: errors.values() };
  }

  /** All that a snapshot of a session needs. Returns the ids of the sessions that it drew on. */
  private async load(id: string, since: number, above: string[] = []): Promise<string[]> {
    const { cache } = this;
    const session = cache.sessions.of(id);
    const path = (await this.info(session))?.directory;
    if (path === undefined || above.includes(id)) return [id];
    await session.directory.load(since);
    const status = session.status?.type ?? 'idle';
    if (!knownStatuses.includes(status)) {
      const text = msg('opencode_unknown_status', clip(status, 40));
      throw new ServerError({ cause: 'not-understood', text });
    }
    await this.tail(session, since);
    session.readTurns();

    const childIds = session.openParts.flatMap((part) => childIdOf(part) ?? []);
    const askers = [...cache.userRequests.values()].filter((it) => it.directory === path);
    const related = await Promise.all([
      ...childIds.map((childId) => this.load(childId, since, [...above, id])),
      ...askers.map(({ sessionID }) => this.ancestry(sessionID)),
    ]);
    if (session.liveParts.some(({ tool }) => tool.includes('_')))
      await session.directory.mcp.load().catch(ignore);
    return [id, ...related.flat()];
  }

  /** A session's directory never changes, so an old copy is better than none. */
  private async info(session: Tracker) {
    await session.resources.info.load().catch((error) => {
      // A deleted session may be listed as running for a while yet.
      if (session.info && !wasDeleted(session, error)) return;
      ignoreNotFound(error);
      session.info = undefined;
      this.cache.statuses.delete(session.id);
    });
    return session.info;
  }

  private tail(session: Tracker, since: number) {
    return session.resources.tail.load(since).catch((error) => {
      if (!wasDeleted(session, error)) throw error;
      session.forgetTurns();
    });
  }

  /** Used only to tell which session a leftover request belongs to. */
  private async ancestry(id: string, below: string[] = []): Promise<string[]> {
    const parentId = (await this.info(this.cache.sessions.of(id)).catch(ignore))?.parentID;
    const ids = [...below, id];
    return parentId && !ids.includes(parentId) ? this.ancestry(parentId, ids) : ids;
  }

  /** Checks one directory for missed events. A failure shows when its sessions are built. */
  private async recheck(wanted: string[]) {
    const { sessions, statuses, directories } = this.cache;
    const shown = wanted.flatMap((id) => sessions.get(id) ?? []);
    const [stalest] = [...shown.flatMap(({ info }) => info ?? []), ...statuses.values()]
      .map(({ directory }) => directories.of(directory).statuses)
      .filter((it) => it.startedAt())
      .sort((a, b) => a.startedAt() - b.startedAt());
    const owners = shown.flatMap((it) => it.orphans()).map((part) => sessions.of(part.sessionID));
    await Promise.allSettled([
      stalest?.load(Date.now()),
      ...owners.map((owner) => this.tail(owner, Date.now() - orphanRecheckMs)),
    ]);
  }

  private snapshot(id: string) {
    const session = this.cache.sessions.get(id);
    return session?.info && sessionOf(session, this.coverage);
  }
}
