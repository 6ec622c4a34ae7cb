import { second } from '@/lib/model/time';
import type { Host } from '@/lib/watch/backend';
import type { Message } from '../schema';

const mostSaved = 100;

/** Whether a prompt came during a run: from the user, or from OpenCode around a compaction. */
export function joinsRun({ info, parts }: Message, replyBefore: Message['info'] | undefined) {
  if (parts.some((part) => 'auto' in part && part.auto)) return true;
  // One sent straight after a Stop may be older than the end of the reply that was aborted.
  if (!replyBefore || replyBefore.error) return false;
  return info.time.created < (replyBefore.time.completed ?? 0) + (replyBefore.summary ? second : 0);
}

/**
 * A run's id is that of its first prompt, which the transcript's end no longer names once a later
 * prompt has joined the run. So this is saved for the next worker.
 */
export class RunIds {
  private readonly byPrompt: Map<string, string>;

  constructor(private readonly host: Pick<Host, 'savedState' | 'saveState'>) {
    this.byPrompt = new Map(host.savedState as [string, string][] | undefined);
  }

  of(promptId: string) {
    return this.byPrompt.get(promptId) ?? promptId;
  }

  join(promptId: string, runId: string) {
    if (this.byPrompt.has(promptId) || promptId === runId) return;
    this.byPrompt.set(promptId, runId);
    const [oldest = ''] = this.byPrompt.keys();
    if (this.byPrompt.size > mostSaved) this.byPrompt.delete(oldest);
    void this.host.saveState([...this.byPrompt]);
  }
}
