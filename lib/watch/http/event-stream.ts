import { delay, second } from '@/lib/model/time';
import { logFailure } from '@/lib/platform/log';
import type { Host } from '../backend';
import { parseJson } from './response';

/** A poll doesn't wait longer for a stream, on a fast link. */
const openingMs = 1.5 * second;

export interface EventStreamOptions<Event> {
  path: string;
  /** A stream with not even a heartbeat for this long is dead. */
  silenceMs: number;
  /** The least time between two tries. Polls reopen a stream, so it backs off as they do. */
  reopenAfterMs?: number;
  /** Undefined for an event of no interest. It throws for one that can't be read. */
  parse(data: unknown): Event | undefined;
  /** Gets the events that arrived together. */
  onEvents(events: Event[]): void;
  /** For a server whose heartbeat is a comment, and no event. */
  onHeartbeat?(): void;
}

/** One stream of server-sent events, through its openings, deaths and unreadable events. */
export class EventStream<Event> {
  private connection?: { controller: AbortController; opened: Promise<void> };
  private triedAt = Number.NEGATIVE_INFINITY;
  private heardAt = 0;
  private hasEvents = false;
  private unreadableSince?: number;

  constructor(
    private readonly host: Pick<Host, 'http' | 'signal' | 'pollSoon'>,
    private readonly options: EventStreamOptions<Event>,
  ) {}

  /** It holds a connection, though perhaps a silent one. */
  get isOpen() {
    return this.connection !== undefined;
  }

  /**
   * Undefined while the stream shows all that happens. Otherwise the time after which its silence
   * proves nothing, which is 0 if it never worked. Fit for `Progress.observedAt`.
   */
  get blindSince() {
    return this.unreadableSince ?? (this.hasEvents ? undefined : this.heardAt);
  }

  /** Resolves on the first event, so that nothing is missed by what is read next; or soon. */
  async open() {
    const { reopenAfterMs = 0 } = this.options;
    if (!this.connection && Date.now() - this.triedAt >= reopenAfterMs) this.connect();
    const leftMs = this.triedAt + this.host.http.withLatency(openingMs) - Date.now();
    if (!this.hasEvents && leftMs > 0) await Promise.race([this.connection?.opened, delay(leftMs)]);
  }

  close() {
    if (this.hasEvents) this.heardAt = Date.now();
    this.disconnect();
  }

  private connect() {
    const { promise: opened, resolve } = Promise.withResolvers<void>();
    const connection = { controller: new AbortController(), opened };
    const signal = AbortSignal.any([connection.controller.signal, this.host.signal]);
    this.connection = connection;
    this.triedAt = Date.now();

    const onData = (data: string[]) => {
      if (signal.aborted) return;
      if (data.length > 0 && !this.hasEvents) {
        this.hasEvents = true;
        this.unreadableSince = undefined;
      }
      if (this.hasEvents) this.heardAt = Date.now();
      if (data.length === 0) return this.options.onHeartbeat?.();
      this.options.onEvents(data.flatMap((one) => this.parse(one)));
      resolve();
    };
    void this.host.http
      .stream(this.options.path, { signal, silenceMs: this.options.silenceMs, onData })
      // Polls go on without the stream, and tell the user if the server itself is at fault.
      .catch((error) => logFailure('event stream', error))
      .then(() => {
        resolve();
        if (signal.aborted) return;
        if (this.hasEvents) this.host.pollSoon();
        this.disconnect();
      });
  }

  private disconnect() {
    this.connection?.controller.abort();
    this.connection = undefined;
    this.hasEvents = false;
  }

  private parse(data: string): Event[] {
    try {
      const event = this.options.parse(parseJson(data));
      return event === undefined ? [] : [event];
    } catch (error) {
      logFailure('event', error);
      this.unreadableSince ??= Date.now();
      return [];
    }
  }
}
