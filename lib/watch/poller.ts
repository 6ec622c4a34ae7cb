import { second } from '../time';
import { type Trouble, troubleOf } from '../transport/trouble';

const regularMs = 6 * second;
const longestBackOffMs = 30 * second;
/** Many tabs and events may ask for a reading at once. */
const leastGapMs = 250;
const giveWayMs = 300;

/** Takes one reading at a time: regularly, sooner when asked, and less often after failures. */
export class Poller {
  trouble?: Trouble;
  troubleSince?: number;
  private failures = 0;
  private timer?: ReturnType<typeof setTimeout>;
  private appointments: number[] = [];
  private regularAt = 0;
  private notBefore = 0;
  private isReading = false;

  constructor(
    private readonly read: () => Promise<void>,
    private readonly afterwards: () => void,
    private readonly signal: AbortSignal,
  ) {
    signal.addEventListener('abort', () => clearTimeout(this.timer));
  }

  /** Makes sure that a reading begins at `at`, or as soon after as may be. */
  readAt(at: number) {
    this.appointments.push(at);
    this.schedule();
  }

  /** For hints, which must not undo a back-off. */
  readSoon() {
    if (!this.trouble) this.readAt(Date.now());
  }

  /** Begins no reading for a moment, so that a stop has the server to itself. */
  giveWay() {
    this.notBefore = Math.max(this.notBefore, Date.now() + giveWayMs);
    this.schedule();
  }

  private schedule() {
    if (this.isReading || this.signal.aborted) return;
    const dueAt = Math.max(this.notBefore, Math.min(this.regularAt, ...this.appointments));
    clearTimeout(this.timer);
    this.timer = setTimeout(() => this.take(), Math.max(0, dueAt - Date.now()));
  }

  private async take() {
    const startedAt = Date.now();
    this.appointments = this.appointments.filter((at) => at > startedAt);
    this.notBefore = startedAt + leastGapMs;
    this.isReading = true;
    try {
      await this.read();
      this.trouble = this.troubleSince = undefined;
      this.failures = 0;
      this.regularAt = Date.now() + regularMs;
    } catch (error) {
      this.trouble = troubleOf(error);
      this.troubleSince ??= startedAt;
      this.regularAt = Date.now() + Math.min(longestBackOffMs, 2 * second * 2 ** this.failures++);
      this.notBefore = Date.now() + (this.trouble.retryAfterMs ?? leastGapMs);
    }
    this.isReading = false;
    if (!this.signal.aborted) this.afterwards();
    this.schedule();
  }
}
