import { minute } from '@/lib/model/time';
import { logFailure } from '@/lib/platform/log';
import type { Decision } from '@/lib/supervisor/events';

/** By then another browser's countdown has long run out. */
const triedForMs = 10 * minute;

interface Unsent {
  sessionId: string;
  decision: Decision;
  since: number;
  hasFailed?: boolean;
}

/** Tells the server what the user has decided, for other browsers. It holds here even if that fails. */
export class Sharing {
  /** The newest of each kind for a session, so that a retry can't undo a later decision. */
  private readonly unsent = new Map<string, Unsent>();

  constructor(private readonly send: (sessionId: string, decision: Decision) => Promise<void>) {}

  share(sessionId: string, decision: Decision) {
    const key = `${'wish' in decision ? 'wish' : 'keep-stopped'} ${sessionId}`;
    void this.attempt(key, { sessionId, decision, since: Date.now() });
  }

  /** Call it when the server has answered a poll. */
  retry() {
    for (const [key, item] of this.unsent) {
      if (Date.now() - item.since > triedForMs) this.unsent.delete(key);
      else if (item.hasFailed) void this.attempt(key, { ...item, hasFailed: false });
    }
  }

  private async attempt(key: string, item: Unsent) {
    this.unsent.set(key, item);
    try {
      await this.send(item.sessionId, item.decision);
      if (this.unsent.get(key) === item) this.unsent.delete(key);
    } catch (error) {
      item.hasFailed = true;
      logFailure('share', error);
    }
  }
}
