import type { Host } from '@/lib/watch/backend';
import type { PageFacts } from '../page-facts';
import type { Memory } from './memory';

/** What the open tabs can tell of a chat. */
export class Pages {
  constructor(
    private readonly host: Host,
    private readonly memory: Memory,
  ) {}

  dialogIn(chatId: string) {
    return this.all().find(({ sessionId, dialog }) => sessionId === chatId && dialog)?.dialog;
  }

  hasQueueFor(chatId: string) {
    return this.all().some(({ queuedIn }) => queuedIn.includes(chatId));
  }

  /** The page that asked for a reply, while it has the socket that it named then. */
  senderOf(replyId: string) {
    const sent = this.memory.requestOf(replyId);
    if (!sent?.choices.session_id) return undefined;
    return this.all().find(
      ({ tabId, connectedAt }) => tabId === sent.tabId && connectedAt <= sent.at,
    );
  }

  /** A dialog goes to the sender alone, which drops it unless it shows that chat just then. */
  wouldShowDialog(chatId: string, replyId: string) {
    const page = this.senderOf(replyId);
    return page?.sessionId === chatId && page.leftAt <= (this.memory.requestOf(replyId)?.at ?? 0);
  }

  private all() {
    return this.host
      .tabs()
      .flatMap(({ facts, ...tab }) => (facts ? { ...tab, ...(facts as PageFacts) } : []));
  }
}
