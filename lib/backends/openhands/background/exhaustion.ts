import { hasCause } from '@/lib/model/failure';
import { delay, minute, second } from '@/lib/model/time';
import type { Host } from '@/lib/watch/backend';
import type { Client } from './client';

/** After a read has timed out, the cheapest one is given this long to show that it was just slow. */
const probeMs = 1.5 * second;

/**
 * Each page load during a tool call parks one of the server's few threads. Once they are used up,
 * reads hang and `/health` still answers. Then one read is left waiting, and no other is sent.
 */
export class Exhaustion {
  since?: number;
  private probe?: Promise<boolean>;

  constructor(
    private readonly client: Client,
    private readonly host: Pick<Host, 'http' | 'pollSoon'>,
  ) {}

  /** Undefined while the threads are used up. */
  async attempt<Result>(read: () => Promise<Result>) {
    if (this.since !== undefined) {
      void this.awaitThread();
      return undefined;
    }
    const startedAt = Date.now();
    try {
      return await read();
    } catch (error) {
      if (!hasCause(error, 'no-answer')) throw error;
      const isFree = this.awaitThread();
      await this.client.health();
      if (await Promise.race([isFree, delay(this.host.http.withLatency(probeMs))])) throw error;
      this.since ??= startedAt;
      return undefined;
    }
  }

  private awaitThread() {
    this.probe ??= this.client
      // Not as a safe request, whose time would be taken for the link's.
      .list('running', { deadlineMs: 10 * minute, isSafe: false })
      .then(
        () => true,
        (error) => !hasCause(error, 'no-answer'),
      )
      .then((isFree) => {
        this.probe = undefined;
        if (isFree && this.since !== undefined) this.host.pollSoon();
        if (isFree) this.since = undefined;
        return isFree;
      });
    return this.probe;
  }
}
