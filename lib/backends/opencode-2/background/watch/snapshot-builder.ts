import { pathOf } from '@/lib/backends/kit/opencode/paths';
import { mapFew } from '@/lib/backends/kit/polling';
import type { StreamCoverage } from '@/lib/backends/kit/stream-coverage';
import { idleSession, type Session, unreadableSession } from '@/lib/model/snapshot';
import type { Client } from '../client';
import { sessionOf } from '../snapshot/session';
import { Cache, type Entry } from './cache';
import { Loader } from './loader';
import { readOutputs, youngShellMs } from './shell-output';

/** Each takes up to three of the six connections. */
const forEachFew = (entries: Entry[], load: (entry: Entry) => Promise<unknown>) =>
  mapFew(entries, 2, load);

/** Turns the cache into snapshots, first loading what they need. */
export class SnapshotBuilder {
  readonly cache = new Cache();
  readonly loader: Loader;
  private reads = 0;

  constructor(
    private readonly client: Client,
    private readonly coverage: StreamCoverage,
  ) {
    this.loader = new Loader(client, this.cache);
  }

  /** Throws only if the server as a whole can't be read. */
  async poll(wanted: string[]) {
    const { cache, loader } = this;
    const now = Date.now();
    loader.deduper.expireFailed();
    await loader.active(now);
    const mayHaveChanged = ({ id, isCutOff }: Entry) =>
      this.coverage.isBlind && (cache.active.has(id) || isCutOff);
    const entries = this.entriesFor(wanted);
    await forEachFew(entries, async (entry) => {
      await loader.session(entry, mayHaveChanged(entry) ? now : 0);
      await readOutputs(this.client, cache, entry, youngShellMs);
    });
    const sessions = await this.cached(wanted);
    if (this.reads === 0) this.keepOnly(wanted);
    return sessions;
  }

  /** The `wanted` sessions and the running ones. Requests only what events have outdated. */
  async cached(wanted: string[]) {
    const { cache, loader } = this;
    await loader.active(0);
    const entries = this.entriesFor(wanted);
    await forEachFew(entries, (entry) => loader.session(entry, 0));
    // A subagent is part of its parent's snapshot.
    const isTop = ({ id, info }: Entry) =>
      wanted.includes(id) ||
      (cache.active.has(id) && !entries.some((parent) => parent.id === info?.parentID));
    return entries.filter(isTop).flatMap((entry) => this.snapshot(entry) ?? []);
  }

  async read(id: string, { withOutput = false } = {}) {
    const { cache, loader } = this;
    const now = Date.now();
    const loadWithSubagents = async (entry: Entry, above: string[]) => {
      await loader.session(entry, now);
      if (withOutput) await readOutputs(this.client, cache, entry);
      const line = [...above, entry.id];
      const children = cache.children(entry.id).filter((child) => !line.includes(child.id));
      await forEachFew(children, (child) => loadWithSubagents(child, line));
    };
    this.reads++;
    try {
      loader.deduper.expireFailed();
      await loader.active(now);
      // Only its own record says whose subagent a session is.
      const strangers = this.entriesFor([]).filter((entry) => !entry.info && entry.id !== id);
      await forEachFew(strangers, (entry) => loader.info(entry, 0).catch(() => {}));
      const entry = cache.entry(id);
      await loadWithSubagents(entry, []);
      if (entry.error) throw entry.error;
      return this.snapshot(entry) ?? idleSession(id, this.pathOf(id));
    } finally {
      this.reads--;
    }
  }

  private entriesFor(wanted: string[]) {
    return [...new Set([...wanted, ...this.cache.active.keys()])].map((id) => this.cache.entry(id));
  }

  private keepOnly(wanted: string[]) {
    for (const id of this.cache.entries.keys()) {
      if (wanted.includes(id) || this.cache.active.has(id)) continue;
      this.cache.entries.delete(id);
      this.loader.expire(id);
    }
  }

  private snapshot(entry: Entry): Session | undefined {
    const { cache, coverage, client } = this;
    if (entry.error) return unreadableSession(entry.id, this.pathOf(entry.id), entry.error);
    return entry.info && sessionOf({ cache, coverage, http: client.http }, entry);
  }

  private pathOf(id: string) {
    return pathOf(this.client.http.origin, id);
  }
}
