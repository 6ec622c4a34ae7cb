import type { Host } from '@/lib/background/backend';
import { hasCause } from '@/lib/model/failure';
import { delay, second } from '@/lib/model/time';
import { type Client, deadStreamMs } from './client';
import { knownEvents, type PiEvent } from './events';
import { Run } from './run';
import { readTranscript } from './transcript';

/** Of the six connections to a host, the rest are for readings and stops, or for the page. */
const streamCap = { direct: 3, relayed: 1 };
/** Nothing marks the end of the replay, which is written at once. */
const replayMs = 100;
const firstLooksPerReading = 4;
/** Tokens and output are left to the next reading, unless they break a silence this long. */
const silenceMs = 5 * second;

const isChatter = ({ type }: PiEvent) =>
  type === 'message_update' || type === 'tool_execution_update' || type === 'bash_execution_update';

/** The running sessions. The first few are streamed; the others are looked at in turn. */
export class Runs {
  private readonly runs = new Map<string, Run>();
  private readonly streams = new Map<string, AbortController>();
  private readonly triedAt = new Map<string, number>();

  constructor(
    private readonly client: Client,
    private readonly host: Host,
    private readonly onChange: () => void,
  ) {}

  get(id: string) {
    return this.runs.get(id);
  }

  ids() {
    return [...this.runs.keys()];
  }

  /** Takes the server's word for what runs. */
  keepOnly(runningIds: string[]) {
    for (const [id, run] of this.runs) {
      if (runningIds.includes(id) && !run.isOver) continue;
      this.closeStream(id);
      this.runs.delete(id);
      this.triedAt.delete(id);
    }
    for (const id of runningIds) if (!this.runs.has(id)) this.runs.set(id, new Run());
  }

  async reread(id: string) {
    const run = this.runs.get(id);
    if (!run) return;
    const [transcript, state] = await Promise.all([
      readTranscript(this.client, id, run.runId === undefined),
      this.client.state(id),
    ]);
    run.learn(transcript ?? { openCalls: [] }, state);
  }

  /** Only running sessions get a stream: opening one would load a cold session. */
  async syncStreams(wanted: string[]) {
    const cap = this.client.http.isRelayed ? streamCap.relayed : streamCap.direct;
    const withChildren = (id: string) => [
      id,
      ...(this.runs.get(id)?.calls() ?? []).flatMap(({ childId }) => childId ?? []),
    ];
    const ranked = [...new Set([...wanted.flatMap(withChildren), ...this.ids()])];
    const running = ranked.filter((id) => this.runs.has(id));
    const [streamed, others] = [running.slice(0, cap), running.slice(cap)];

    for (const id of others) this.closeStream(id);
    for (const id of streamed) if (!this.streams.has(id)) await this.attach(id);

    const triedAt = (id: string) => this.triedAt.get(id) ?? 0;
    const unseen = others.filter((id) => triedAt(id) === 0).slice(0, firstLooksPerReading);
    const longestAgo = others.sort((a, b) => triedAt(a) - triedAt(b)).slice(0, 1);
    for (const id of unseen.length > 0 ? unseen : longestAgo) await this.lookAt(id);
  }

  isStreamed(id: string) {
    return this.streams.has(id);
  }

  /** Opens a stream just for its replay. */
  async lookAt(id: string) {
    if (!this.isStreamed(id)) await this.attach(id).finally(() => this.closeStream(id));
  }

  private async attach(id: string) {
    const run = this.runs.get(id);
    if (!run) return;
    this.triedAt.set(id, Date.now());
    const { mark } = run;
    await this.listen(id, run);
    if (mark !== undefined && mark === run.mark) return;
    await this.reread(id).catch((error) => {
      this.closeStream(id);
      throw error;
    });
  }

  /** Resolves after the replay. If the stream fails, the run is unobserved, and so never stuck. */
  private async listen(id: string, run: Run) {
    const stream = new AbortController();
    this.streams.set(id, stream);
    const connected = Promise.withResolvers<void>();
    let isReplay = true;

    const onEvents = (values: unknown[]) => {
      const now = Date.now();
      const wasSilent = now - (run.progressAt ?? 0) > silenceMs;
      const events = knownEvents(values);
      for (const event of events) run.apply(event, isReplay, now);
      if (events.some(({ type }) => type === 'connected')) connected.resolve();
      if (run.isOver) this.host.pollSoon();
      else if (!isReplay && events.some((event) => wasSilent || !isChatter(event))) this.onChange();
    };
    const signal = AbortSignal.any([stream.signal, this.host.signal]);
    const closed = this.client.events(id, signal, onEvents).then(
      () => signal.aborted || isReplay || this.host.pollSoon(),
      (error) => {
        // A stream that died silently has shown nothing since its last heartbeat.
        const blindMs = hasCause(error, 'no-answer') ? deadStreamMs : 0;
        if (this.streams.get(id) === stream) this.closeStream(id, Date.now() - blindMs);
      },
    );
    void closed.then(() => this.streams.get(id) === stream && this.closeStream(id));

    const replayed = connected.promise.then(async () => {
      await delay(replayMs);
      isReplay = false;
    });
    await Promise.race([replayed, closed, delay(2 * second)]);
  }

  private closeStream(id: string, observedAt = Date.now()) {
    const run = this.runs.get(id);
    if (run) run.observedAt ??= observedAt;
    this.streams.get(id)?.abort();
    this.streams.delete(id);
  }
}
