import type { Json } from '@/lib/model/snapshot';
import type { Host } from '@/lib/watch/backend';

/** In characters. A request holds the whole description of each tool server. */
const mostSaved = 1_000_000;

/** How a page asked for a reply. The server doesn't store it. */
interface SentRequest {
  tabId: number;
  at: number;
  choices: { session_id?: string; params?: object };
}

/** What the server can't be asked for again, by the id of the reply. It outlives the worker. */
export class Memory {
  private saved = { requests: [] as [string, SentRequest][], stoppedReplies: [] as string[] };

  constructor(private readonly host: Host) {
    Object.assign(this.saved, host.savedState);
  }

  requestOf(replyId: string) {
    return this.saved.requests.findLast(([id]) => id === replyId)?.[1];
  }

  /** The reply that it follows is no longer one to continue. */
  noteRequest(replyId: string, request: SentRequest, followsId?: string) {
    const requests = this.saved.requests.filter(([id]) => id !== followsId);
    requests.push([replyId, request]);
    while (JSON.stringify(requests).length > mostSaved) requests.shift();
    this.save({ requests });
  }

  wasStopped(replyId: string) {
    return this.saved.stoppedReplies.includes(replyId);
  }

  noteStop(replyId: string | undefined) {
    if (replyId) this.save({ stoppedReplies: [...this.saved.stoppedReplies, replyId] });
  }

  forgetStops(replyIds = this.saved.stoppedReplies) {
    const stoppedReplies = this.saved.stoppedReplies.filter((id) => !replyIds.includes(id));
    if (stoppedReplies.length < this.saved.stoppedReplies.length) this.save({ stoppedReplies });
  }

  private save(change: Partial<typeof this.saved>) {
    void this.host.saveState(Object.assign(this.saved, change) as unknown as Json);
  }
}
