import { delay, second } from '../../../time';
import type { Host } from '../../types';
import { readEvents, type ServerEvent } from './events';

/** Heartbeats come every 10 s. */
const silenceMs = 25 * second;
const reopenAfterMs = 5 * second;
const openingPatienceMs = 1.5 * second;

/** The one event stream of a server. Readings reopen it, so it backs off as they do. */
export class Feed {
  isLive = false;
  /** When the stream last showed that it works. */
  heardAt?: number;
  private opening?: Promise<void>;
  private triedAt = Number.NEGATIVE_INFINITY;

  constructor(
    private readonly host: Host,
    private readonly onEvents: (events: ServerEvent[]) => void,
  ) {}

  /** Resolves once the stream is open, so that nothing is missed by what is read next; or soon. */
  async open() {
    if (!this.opening && Date.now() - this.triedAt >= reopenAfterMs) {
      this.opening = new Promise((opened) => {
        void this.listen(opened);
      });
    }
    const leftMs = this.triedAt + openingPatienceMs - Date.now();
    if (!this.isLive && leftMs > 0) await Promise.race([this.opening, delay(leftMs)]);
  }

  private async listen(opened: () => void) {
    const { server, signal, readSoon } = this.host;
    this.triedAt = Date.now();
    const onEvents = (frames: unknown[]) => {
      this.onEvents(readEvents(frames));
      this.isLive = true;
      this.heardAt = Date.now();
      opened();
    };
    // Readings go on without the stream, and tell the user if the server itself is at fault.
    await server.stream('/global/event', { signal, silenceMs, onEvents }).catch(() => {});
    if (this.isLive) readSoon();
    this.isLive = false;
    this.opening = undefined;
    opened();
  }
}
