import { clip } from '@/lib/model/message';
import { minute } from '@/lib/model/time';
import { isNewer, type UntestedVersion } from '@/lib/model/version';

/** A server may be upgraded while it is watched, and that is when failures begin. */
const freshMs = 5 * minute;

/** The version of a server's app. It is asked for only when there is something to report. */
export class AppVersion {
  private known?: string;
  private asked?: { at: number; answer: Promise<string | undefined> };

  constructor(
    private readonly ask: () => Promise<string | undefined>,
    private readonly newestTested: string | undefined,
    private readonly onChange: () => void,
  ) {}

  get untested(): UntestedVersion | undefined {
    const { known: found, newestTested } = this;
    return found && newestTested && isNewer(found, newestTested)
      ? { found, newestTested }
      : undefined;
  }

  /** It never throws: a version is only a detail. */
  read() {
    if (!this.asked || Date.now() - this.asked.at > freshMs) {
      this.asked = { at: Date.now(), answer: this.refresh() };
    }
    return this.asked.answer;
  }

  /** The server was out of reach, as it is during an upgrade. */
  expire() {
    this.asked = undefined;
  }

  private async refresh() {
    const version = clip((await this.ask().catch(() => undefined)) ?? '', 60);
    if (version && version !== this.known) {
      this.known = version;
      this.onChange();
    }
    return this.known;
  }
}
