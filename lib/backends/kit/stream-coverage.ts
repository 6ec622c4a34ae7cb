import { second } from '@/lib/model/time';
import type { EventStream } from '@/lib/watch/http/event-stream';
import type { HttpClient } from '@/lib/watch/http/http-client';

/** How late a heartbeat may be. */
const slackMs = 2 * second;
/** More than a prompt reconnection takes. */
const reconnectMs = 15 * second;

/** Only the stream shows a model writing. This says when its silence is the model's own. */
export class StreamCoverage {
  private heardAt = 0;
  /** The last heartbeat of the present connection. */
  private heartbeatAt = 0;
  /** Up to when silence is proven, while no heartbeat proves it up to now. */
  private coveredUntil = 0;
  /** When the stream came back from a gap too long to be counted as the model's silence. */
  resumedAt?: number;
  private readonly createdAt = Date.now();

  constructor(
    private readonly stream: Pick<EventStream<unknown>, 'blindSince'>,
    private readonly http: Pick<HttpClient, 'withLatency'>,
    private readonly heartbeatMs: number,
  ) {}

  /** A stream can die with no error, and is given up only after two missed heartbeats. */
  get isBlind() {
    const isOverdue = Date.now() - this.heardAt > this.http.withLatency(this.heartbeatMs + slackMs);
    return isOverdue || this.stream.blindSince !== undefined;
  }

  onEvent({ type }: { type: string }) {
    if (this.stream.blindSince !== undefined) return;
    const now = Date.now();
    const gapMs = now - (this.heardAt || this.createdAt);
    if (gapMs > this.heartbeatMs + reconnectMs) this.resumedAt = now;
    if (type === 'server.connected') {
      this.coveredUntil = this.heardAt;
      this.heartbeatAt = 0;
    }
    if (type === 'server.heartbeat') this.heartbeatAt = this.coveredUntil = now;
    this.heardAt = now;
  }

  /**
   * For `Progress.observedAt`. A model that has stalled and a stream that has died look alike, until
   * a heartbeat comes after the model's last progress.
   */
  observedAt(progressAt = 0) {
    return this.isBlind || this.heartbeatAt <= progressAt ? this.coveredUntil : undefined;
  }
}
