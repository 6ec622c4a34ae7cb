import { second } from '@/lib/model/time';
import { logFailure } from '@/lib/platform/log';
import type { Sessions } from './sessions';

/** After an inspection that failed, or that left the question open. */
const retryMs = 5 * second;

/** Inspects single sessions when they are due: no alarm or auto-stop rests on a poll alone. */
export class Inspector {
  private timer?: ReturnType<typeof setTimeout>;
  private readonly inFlight = new Set<string>();
  private readonly lastInspections = new Map<string, { startedAt: number; endedAt: number }>();

  constructor(
    private readonly sessions: Sessions,
    private readonly inspect: (id: string) => Promise<void>,
    private readonly signal: AbortSignal,
  ) {
    signal.addEventListener('abort', () => clearTimeout(this.timer));
  }

  /** Call it whenever a session has changed. */
  schedule() {
    clearTimeout(this.timer);
    if (this.signal.aborted) return;
    const due = this.sessions.inspectionsDue();
    for (const id of this.lastInspections.keys())
      if (!this.sessions.state(id)) this.lastInspections.delete(id);

    const [next] = due
      .filter(({ id }) => !this.inFlight.has(id))
      // One at a time, to leave connections for a stop. A user who pressed Stop doesn't queue.
      .filter(({ isUrgent }) => isUrgent || this.inFlight.size === 0)
      .map(({ id, at }) => ({ id, at: this.retryAt(id, at) ?? at }))
      .sort((a, b) => a.at - b.at);
    if (!next) return;
    if (next.at > Date.now()) this.timer = setTimeout(() => this.schedule(), next.at - Date.now());
    else void this.run(next.id);
  }

  private retryAt(id: string, dueAt: number) {
    const last = this.lastInspections.get(id);
    if (!last || last.startedAt < dueAt) return undefined;
    // It has led to an action that worked, so what is still due is another actor's.
    const { receipt } = this.sessions.state(id) ?? {};
    const hasSettled = receipt?.outcome === 'settled' && receipt.startedAt >= last.startedAt;
    return hasSettled ? undefined : last.endedAt + retryMs;
  }

  private async run(id: string) {
    const startedAt = Date.now();
    this.inFlight.add(id);
    this.schedule();
    // Only logged: polls report what is wrong with a server.
    await this.inspect(id).catch((error) => logFailure('inspect', error));
    this.inFlight.delete(id);
    this.lastInspections.set(id, { startedAt, endedAt: Date.now() });
    this.schedule();
  }
}
