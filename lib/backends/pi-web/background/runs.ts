import { optional } from '@/lib/backends/kit/polling';
import { Trackers } from '@/lib/backends/kit/trackers';
import { delay, minute, second } from '@/lib/model/time';
import type { Host } from '@/lib/watch/backend';
import type { Client } from './client';
import { Feed } from './feed';
import { ReportedRun } from './reported-run';
import type { Run } from './run';
import { RunReader } from './run-reader';
import { StreamedRun } from './streamed-run';
import { Transcript } from './transcript';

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

/** The companion doesn't tell when the list of sessions has changed. */
const listCheckMs = 30 * second;

/**
 * The running sessions. The companion reports on all whose agent runs. Of any others, the first few
 * are streamed, and the rest are looked at in turn.
 */
export class Runs {
  listVersion: unknown;
  readonly feed: Feed;
  readonly transcripts = new Trackers((id) => new Transcript(id, this.client));
  /** Those that have ended before their last steps were seen. The next poll reads these. */
  readonly cutShort = new Set<string>();
  private readonly readers = new Map<string, RunReader>();
  private readonly reported = new Map<string, ReportedRun>();
  private listCheckedAt = 0;
  private newestRequest = 0;
  private listedAt = 0;
  private pausedUntil = 0;
  private isLooking = false;
  private firstLooks?: PromiseWithResolvers<void>;

  constructor(
    private readonly client: Client,
    private readonly host: Host,
    private readonly onChange: (kind: 'change' | 'output') => void,
  ) {
    this.feed = new Feed(host, (changed) => this.takeReports(changed));
  }

  get(id: string): Run | undefined {
    return this.reported.get(id) ?? this.readers.get(id)?.run;
  }

  /** Undefined for one that the companion reports on, which needs no reading of its own. */
  reader(id: string) {
    return this.readers.get(id);
  }

  /** Undefined while a stream shows all that happens in it. */
  observedAt(id: string) {
    return (this.reader(id) ?? this.feed).observedAt;
  }

  ids() {
    return [...this.reported.keys(), ...this.readers.keys()];
  }

  childIds(id: string) {
    return (this.get(id)?.calls() ?? []).flatMap(({ childId }) => childId ?? []);
  }

  /** For a poll. While the companion's stream is live, that seldom takes a request. */
  async sync() {
    const { feed } = this;
    if (!feed.isLive) await this.refresh();
    await feed.open(this.ids().length > 0);
    if (feed.state && Date.now() - this.listCheckedAt > listCheckMs) await this.list();
  }

  /** Takes the server's word for what runs now. */
  async refresh() {
    const state = this.feed.state && (await this.feed.ask());
    if (state) {
      for (const [id, run] of this.reported) {
        [run.queue, run.queueReadAt] = [state.sessions[id]?.queue, Date.now()];
      }
      return;
    }
    const request = performance.now();
    const ids = await this.list();
    // A plan's read can overtake a poll's.
    if (request < this.newestRequest || this.feed.state) return;
    this.newestRequest = request;
    this.reported.clear();
    this.setReaders(ids);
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

  private async list() {
    const { runningSessionIds: ids, sessionListVersion } = await this.client.running();
    this.listCheckedAt = Date.now();
    // Older releases don't say when their list has changed.
    this.listVersion = sessionListVersion ?? `${Math.floor(Date.now() / minute)} ${ids}`;
    return ids;
  }

  private takeReports(changed: string[]) {
    const { feed, reported, transcripts, client, host } = this;
    const { running = [] } = feed.state ?? {};
    const before = this.ids().join();
    for (const id of reported.keys()) if (!feed.session(id)?.run) reported.delete(id);
    for (const id of changed) {
      const { run, transcript } = feed.session(id) ?? {};
      if (transcript) transcripts.of(id).takeReport(transcript);
      if (!run) continue;
      if (!reported.has(id)) reported.set(id, new ReportedRun(transcripts.of(id)));
      reported.get(id)?.apply(run, client.http);
    }
    this.setReaders(running.filter((id) => !reported.has(id)));
    // A newcomer needs its title, and one that has ended its transcript.
    if (this.ids().join() !== before) host.pollSoon();
    this.onChange('change');
  }

  private setReaders(ids: string[]) {
    this.listedAt = Date.now();
    for (const [id, reader] of this.readers) {
      if (ids.includes(id) && !reader.run.isOver) continue;
      if (reader.run.transcript.isMidTurn) this.cutShort.add(id);
      reader.close();
      this.readers.delete(id);
    }
    for (const id of ids.filter((id) => !this.readers.has(id))) {
      const run = new StreamedRun(this.transcripts.of(id), this.client.features);
      this.readers.set(id, new RunReader(id, run, this.client, this.host, this.onChange));
    }
  }

  private assignStreams(shown: string[]) {
    const all = [...this.readers.values()];
    const free = this.feed.state ? streamCap - 1 : streamCap;
    const directCap = all.length > free ? free - 1 : free;
    const cap = this.client.http.isRelayed ? relayedStreamCap : directCap;
    const ranked = new Set([
      ...shown.flatMap((id) => [id, ...this.childIds(id)]).flatMap((id) => this.reader(id) ?? []),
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
