import { optional } from '@/lib/backends/kit/polling';
import { delay, second } from '@/lib/model/time';
import type { Host } from '@/lib/watch/backend';
import { EventStream } from '@/lib/watch/http/event-stream';
import type { Client } from './client';
import { type PiEvent, parseEvent } from './events';
import type { StreamedRun } from './streamed-run';

/** The heartbeat comes every 30 s. */
const deadStreamMs = 40 * second;
/** Nothing marks the end of the replay, which is written at once. */
const replayMs = 50;
const longestReplayMs = second;
/** Newer releases hold a call's update back for 150 ms, even in a replay. */
const heldUpdateMs = 250;
/** Output that breaks a silence this long may end an alarm, and so is shown at once. */
const silenceMs = 5 * second;

const isOutput = ({ type }: PiEvent) =>
  type === 'message_update' || type === 'tool_execution_update' || type === 'bash_execution_update';

/** Held updates are all sent together, and no call is out while the model writes. */
const mayLackUpdates = (replay: PiEvent[]) =>
  replay.length > 0 &&
  !replay.some(({ type }) => type === 'tool_execution_update' || type === 'message_start');

/** Keeps one running session's run up to date, by a stream that stays open or by looks. */
export class RunReader {
  /** Why its transcript can't be read. */
  error?: unknown;
  /** When the last look began, whatever came of it. */
  lookedAt = 0;
  private staysOpen = false;
  private readonly stream: EventStream<PiEvent>;
  private looking?: Promise<void>;
  /** Held back until the replay is whole. */
  private replay?: PiEvent[];
  /** During a look, and after one that heard nothing: up to when the run had been observed. */
  private observedBeforeLook?: number;
  private heardAt = 0;
  /** No prompt up to this timestamp has been missed. An open stream is no proof: it may be dead. */
  private seenUpTo = 0;

  constructor(
    readonly id: string,
    readonly run: StreamedRun,
    private readonly client: Client,
    private readonly host: Host,
    private readonly onEvents: (kind: 'change' | 'output') => void,
  ) {
    this.stream = new EventStream(host, {
      path: `/api/agent/${encodeURIComponent(id)}/events`,
      silenceMs: deadStreamMs,
      parse: (data) => this.parse(data),
      onEvents: (events) => this.receive(events),
    });
  }

  /** Undefined while its stream shows all that happens. */
  get observedAt() {
    return this.observedBeforeLook ?? this.stream.blindSince;
  }

  get isStreamed() {
    return this.staysOpen;
  }

  /** The stream opens with the next look. */
  setStreamed(staysOpen: boolean) {
    this.staysOpen = staysOpen;
    if (!staysOpen && !this.looking) this.stream.close();
  }

  close() {
    this.staysOpen = false;
    this.stream.close();
  }

  /**
   * Opens a new stream for its replay, even if one is open: that may have died in silence. It makes
   * one request at a time. Only for a session that runs, since a stream would load a cold one.
   */
  look() {
    this.looking ??= this.replayAndRead().finally(() => {
      this.looking = undefined;
    });
    return this.looking;
  }

  /** What a plan needs: which run it is, and what is queued. */
  async read() {
    const { run } = this;
    const { transcript, runId } = run;
    const readBoth = () => Promise.all([this.readTranscript(), this.readState()]);
    await readBoth();
    if (transcript.hasSearched && !transcript.hasSearchFailed && !this.error) await readBoth();
    if (runId && runId !== run.runId && this.observedAt !== undefined) run.forgetActivity();
  }

  private async replayAndRead() {
    const { run, stream } = this;
    const wasLive = this.observedAt === undefined;
    const isFirst = this.heardAt === 0;
    this.lookedAt = Date.now();
    this.observedBeforeLook = this.observedAt ?? Date.now();

    stream.close();
    const replay: PiEvent[] = [];
    this.replay = replay;
    await stream.open();
    await this.awaitReplay(replay);
    this.replay = undefined;
    // If a stream is slow to open, its replay would be taken for new events.
    const wasHeard = replay.length > 0;
    if (!wasHeard || !this.staysOpen) stream.close();
    if (wasHeard) this.heardAt = Date.now();
    else run.activity = undefined;

    const mayHaveGrown = !wasHeard || run.applyReplay(replay);
    const isIncomplete = this.error || run.transcript.hasSearchFailed;
    if (mayHaveGrown || isIncomplete) await this.readTranscript({ date: isFirst });
    if (run.activity?.isEmpty !== false || run.kind !== 'agent' || run.queue === undefined) {
      await this.readState();
    }
    run.endLook(wasLive);
    if (!this.staysOpen) stream.close();
    this.observedBeforeLook = wasHeard ? undefined : this.heardAt;
    if (run.isOver) this.host.pollSoon();
  }

  private async awaitReplay(replay: PiEvent[]) {
    await delay(Math.min(longestReplayMs, replayMs + this.host.http.roundTripMs / 2));
    for (let ms = 0; ms < heldUpdateMs && mayLackUpdates(replay); ms += replayMs) {
      await delay(replayMs);
    }
  }

  private async readTranscript({ date = false } = {}) {
    const { run, seenUpTo } = this;
    try {
      await run.transcript.read({ seenUpTo, date });
      run.applyTranscript();
      this.seenUpTo = Math.max(this.seenUpTo, run.transcript.lastTimestamp);
      this.error = undefined;
    } catch (error) {
      this.error = error;
    }
  }

  private async readState() {
    const state = await this.client.state(this.id).catch(optional('state'));
    this.run.queueReadAt = state ? Date.now() : 0;
    if (state) this.run.applyState(state);
  }

  private parse(data: unknown) {
    try {
      return parseEvent(data);
    } catch (error) {
      // Whatever it was, it was not silence.
      this.run.noteProgress();
      throw error;
    }
  }

  private receive(events: PiEvent[]) {
    if (this.replay) return void this.replay.push(...events);
    if (events.length === 0) return;
    const isUnbroken = !this.error && this.stream.blindSince === undefined;
    for (const event of events) this.run.applyLive(event, isUnbroken);
    if (isUnbroken && this.observedAt === undefined)
      this.seenUpTo = this.run.transcript.lastTimestamp;
    const wasSilent = Date.now() - this.heardAt > silenceMs;
    this.heardAt = Date.now();
    if (this.run.isOver) this.host.pollSoon();
    else this.onEvents(wasSilent || !events.every(isOutput) ? 'change' : 'output');
  }
}
