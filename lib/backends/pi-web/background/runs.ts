import type { Host } from '@/lib/background/backend';
import { delay, minute, second } from '@/lib/model/time';
import { type Client, optional } from './client';
import { RunReader } from './run-reader';

// A browser has six connections to a host. Streams take three, or two and one for the looks at the
// other sessions. A poll and an inspection take one each, which always leaves one for a stop.
const streamCap = 3;
/** Through a tab, the connections are the page's own. */
const relayedStreamCap = 1;
/** Under the time between regular polls, so that each of those looks at every session. */
const lookGapMs = 4 * second;
/** A session that ran this recently is still loaded, so that a look won't load it. */
const freshMs = second;
/** How long the looks give way after a plan's read. */
const giveWayMs = 0.5 * second;
/** A poll waits this long at most for the first looks at new runs. */
const firstLooksMs = 8 * second;

/** The running sessions. The first few are streamed, and the others are looked at in turn. */
export class Runs {
  listVersion: unknown;
  private readonly readers = new Map<string, RunReader>();
  private newestRequest = 0;
  private listedAt = 0;
  private pausedUntil = 0;
  private isLooking = false;
  private firstLooks?: PromiseWithResolvers<void>;

  constructor(
    private readonly client: Client,
    private readonly host: Host,
    private readonly onChange: (kind: 'change' | 'output') => void,
  ) {}

  get(id: string) {
    return this.readers.get(id);
  }

  ids() {
    return [...this.readers.keys()];
  }

  childIds(id: string) {
    return (this.get(id)?.run.calls() ?? []).flatMap(({ childId }) => childId ?? []);
  }

  /** Takes the server's word for what runs. */
  async refresh() {
    const request = performance.now();
    const { runningSessionIds: ids, sessionListVersion } = await this.client.running();
    // A plan's read can overtake a poll's.
    if (request < this.newestRequest) return;
    this.newestRequest = request;
    this.listedAt = Date.now();
    // Older releases don't say when their list has changed.
    this.listVersion = sessionListVersion ?? `${Math.floor(Date.now() / minute)} ${ids}`;
    for (const [id, reader] of this.readers) {
      if (ids.includes(id) && !reader.run.isOver) continue;
      reader.close();
      this.readers.delete(id);
    }
    for (const id of ids.filter((id) => !this.readers.has(id))) {
      this.readers.set(id, new RunReader(id, this.client, this.host, this.onChange));
    }
  }

  /** Leaves the connections to a plan for a moment. */
  giveWay() {
    this.pausedUntil = Date.now() + this.client.http.withLatency(giveWayMs);
  }

  /** Chooses which to stream, and starts the looks. Resolves once new runs have had their first. */
  async watch(shown: string[]) {
    this.assignStreams(shown);
    const hasNew = this.due().some(({ lookedAt }) => lookedAt === 0);
    this.firstLooks ??= Promise.withResolvers();
    const { promise } = this.firstLooks;
    void this.lookInTurn();
    if (hasNew) await Promise.race([promise, delay(firstLooksMs)]);
  }

  private assignStreams(shown: string[]) {
    const all = [...this.readers.values()];
    const directCap = all.length > streamCap ? streamCap - 1 : streamCap;
    const cap = this.client.http.isRelayed ? relayedStreamCap : directCap;
    const ranked = new Set([
      ...shown.flatMap((id) => [id, ...this.childIds(id)]).flatMap((id) => this.get(id) ?? []),
      // Only a stream shows their output.
      ...all.filter(({ run }) => run.needsStream),
      ...all.filter(({ isStreamed }) => isStreamed),
      ...all,
    ]);
    for (const [rank, reader] of [...ranked].entries()) {
      if (rank < cap && !reader.isStreamed) reader.lookedAt = 0;
      reader.setStreamed(rank < cap);
    }
  }

  /**
   * Those that no stream shows, the longest unseen first. Also those that ask: older releases don't
   * tell when a dialog is closed.
   */
  private due() {
    return [...this.readers.values()]
      .filter(({ run }) => !run.isOver)
      .filter((it) => it.observedAt !== undefined || it.error || it.run.activity?.dialogs.size)
      .filter(({ lookedAt }) => Date.now() - lookedAt >= lookGapMs)
      .sort((a, b) => a.lookedAt - b.lookedAt || Number(b.isStreamed) - Number(a.isStreamed));
  }

  private async lookInTurn() {
    if (this.isLooking) return;
    this.isLooking = true;
    await this.lookAtAllDue().catch(optional('look'));
    this.isLooking = false;
    this.endFirstLooks();
  }

  private async lookAtAllDue() {
    // One round: the next poll begins another.
    const startedAt = Date.now();
    for (;;) {
      const [next] = this.due().filter(({ lookedAt }) => lookedAt < startedAt);
      if (!next || this.host.signal.aborted) return;
      if (next.lookedAt > 0) this.endFirstLooks();
      if (Date.now() < this.pausedUntil) {
        this.endFirstLooks();
        await delay(this.pausedUntil - Date.now());
      } else if (Date.now() - this.listedAt > this.client.http.withLatency(freshMs)) {
        await this.refresh();
      } else {
        await next.look();
        this.onChange(next.run.activity?.dialogs.size || next.isStreamed ? 'change' : 'output');
      }
    }
  }

  private endFirstLooks() {
    this.firstLooks?.resolve();
    this.firstLooks = undefined;
  }
}
