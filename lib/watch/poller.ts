import type { Failure } from '@/lib/model/failure';
import { second } from '@/lib/model/time';

const longestBackOffMs = 30 * second;
/** Many tabs and events may ask for a poll at once. */
const leastGapMs = 250;
const giveWayMs = 300;

/** Polls one at a time: regularly, sooner when asked, and less often after failures. */
export class Poller {
  private failures = 0;
  private timer?: ReturnType<typeof setTimeout>;
  private dueAt = Number.POSITIVE_INFINITY;
  private notBefore = 0;
  private isPolling = false;

  constructor(
    /** Resolves to why it failed, if it did. */
    private readonly poll: () => Promise<Failure | undefined>,
    /** The time between regular polls, which may change. */
    private readonly regularMs: () => number,
    private readonly signal: AbortSignal,
  ) {
    signal.addEventListener('abort', () => clearTimeout(this.timer));
  }

  /** Even during a back-off, though not before a server's `Retry-After`. */
  pollNow() {
    this.pollAt(Date.now());
  }

  pollAt(time: number) {
    this.dueAt = Math.min(this.dueAt, time);
    this.schedule();
  }

  /** For when `regularMs` may have become shorter. */
  hasten() {
    const time = Date.now() + this.regularMs();
    if (time < this.dueAt && Number.isFinite(this.dueAt)) this.pollAt(time);
  }

  /** For hints, which must not undo a back-off. */
  pollSoon() {
    if (this.failures === 0) this.pollNow();
  }

  /** Begins no poll for a moment, so that a stop has the server to itself. */
  giveWay() {
    this.notBefore = Math.max(this.notBefore, Date.now() + giveWayMs);
    this.schedule();
  }

  private schedule() {
    if (this.isPolling || this.signal.aborted || !Number.isFinite(this.dueAt)) return;
    clearTimeout(this.timer);
    const waitMs = Math.max(this.notBefore, this.dueAt) - Date.now();
    this.timer = setTimeout(() => this.run(), Math.max(0, waitMs));
  }

  private async run() {
    this.dueAt = Number.POSITIVE_INFINITY;
    this.notBefore = Date.now() + leastGapMs;
    this.isPolling = true;
    const failure = await this.poll();
    this.isPolling = false;
    this.failures = failure ? this.failures + 1 : 0;
    if (failure) this.notBefore = Date.now() + (failure.retryAfterMs ?? leastGapMs);
    const regularMs = this.regularMs();
    const backsOff = failure && regularMs <= longestBackOffMs;
    const pauseMs = backsOff ? Math.min(longestBackOffMs, second * 2 ** this.failures) : regularMs;
    this.dueAt = Math.min(this.dueAt, Date.now() + pauseMs);
    this.schedule();
  }
}
