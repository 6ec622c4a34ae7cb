import type { Session } from '@/lib/model/snapshot';
import { second } from '@/lib/model/time';
import type { Host } from '@/lib/watch/backend';
import { EventStream } from '@/lib/watch/http/event-stream';
import { StreamCoverage } from './stream-coverage';

interface Options<Event> {
  path: string;
  heartbeatMs: number;
  /** Undefined for an event of no interest. It throws for one that can't be read. */
  parse(data: unknown): Event | undefined;
  /** Takes an event in. Mere `output` is reported later than a `change`. */
  onEvent(event: Event): 'change' | 'output' | undefined;
  /** The `wanted` sessions and the running ones, with as few requests as the events allow. */
  snapshots(wanted: string[]): Promise<Session[]>;
}

/**
 * Follows a whole server by one event stream, and tells the core of changes between polls. The
 * stream begins with an event of type `server.connected`. A heartbeat is a comment, or an event of
 * type `server.heartbeat`.
 */
export class LiveFeed<Event extends { type: string }> {
  readonly coverage: StreamCoverage;
  private readonly stream: EventStream<Event>;
  /** What the core was last told of. Undefined during an outage, when only polls make requests. */
  private reported?: string[];

  constructor(
    private readonly host: Host,
    private readonly options: Options<Event>,
  ) {
    const { path, parse, heartbeatMs } = options;
    this.stream = new EventStream(host, {
      path,
      parse,
      silenceMs: 2 * heartbeatMs + 5 * second,
      reopenAfterMs: 5 * second,
      onHeartbeat: () => this.coverage.onEvent({ type: 'server.heartbeat' }),
      onEvents: (events) => {
        for (const event of events) {
          this.coverage.onEvent(event);
          const kind = options.onEvent(event);
          if (kind) this.report(kind);
        }
      },
    });
    this.coverage = new StreamCoverage(this.stream, host.http, heartbeatMs);
  }

  /** Opens the stream before `read`, so that nothing is missed in between. */
  async poll(read: () => Promise<Session[]>) {
    try {
      await this.stream.open();
      const sessions = await read();
      this.reported = sessions.map(({ id }) => id);
      return sessions;
    } catch (error) {
      this.reported = undefined;
      throw error;
    }
  }

  report(kind: 'change' | 'output' = 'change') {
    this.host.update(async () => {
      if (!this.reported) return [];
      const sessions = await this.options.snapshots(this.reported);
      if (this.reported) this.reported = sessions.map(({ id }) => id);
      // It takes a poll to tell a session's failure from the server's.
      return sessions.filter(({ failure }) => !failure);
    }, kind);
  }

  /** For a change that time alone brings, and no event marks. */
  reportAfter(ms: number) {
    setTimeout(() => this.report(), ms);
  }
}
