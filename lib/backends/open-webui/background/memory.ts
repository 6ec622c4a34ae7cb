import type { Json } from '@/lib/model/snapshot';
import type { Host } from '@/lib/watch/backend';

/** In characters. A request holds the whole description of each tool server. */
const mostSaved = 1_000_000;

/** How a page asked for a reply. The server doesn't store it. */
export interface SentRequest {
  tabId: number;
  at: number;
  choices: { session_id?: string; params?: object };
}

interface Saved {
  requests?: [string, SentRequest][];
  stoppedReplies?: string[];
}

/** What the server can't be asked for again, by the id of the reply. It outlives the worker. */
export class Memory {
  private readonly requests: Map<string, SentRequest>;
  private readonly stoppedReplies: Set<string>;

  constructor(private readonly host: Host) {
    const saved = host.savedState as Saved | undefined;
    this.requests = new Map(saved?.requests);
    this.stoppedReplies = new Set(saved?.stoppedReplies);
  }

  requestOf(replyId: string) {
    return this.requests.get(replyId);
  }

  /** The reply that it follows is no longer one to continue. */
  noteRequest(replyId: string, request: SentRequest, followsId = '') {
    this.requests.delete(followsId);
    this.requests.set(replyId, request);
    let size = 0;
    for (const [id, kept] of [...this.requests].reverse()) {
      size += JSON.stringify(kept).length;
      if (size > mostSaved) this.requests.delete(id);
    }
    this.save();
  }

  wasStopped(replyId: string) {
    return this.stoppedReplies.has(replyId);
  }

  noteStop(replyId: string | undefined) {
    if (replyId) this.stoppedReplies.add(replyId);
    this.save();
  }

  forgetStops(replyIds = [...this.stoppedReplies]) {
    if (replyIds.filter((id) => this.stoppedReplies.delete(id)).length > 0) this.save();
  }

  private save() {
    const saved: Saved = { requests: [...this.requests], stoppedReplies: [...this.stoppedReplies] };
    void this.host.saveState(saved as Json);
  }
}
