import type { Call } from '../snapshot';
import { CallLoop, type FinishedCall } from './call-loop';
import { TextLoop } from './text-loop';

/** A model that writes this much between two calls is no longer just making them. */
const longestRemark = 2000;

/** What a backend keeps for each running actor, and feeds with its text and its finished calls. */
export class LoopDetector {
  private calls = new CallLoop();
  private text = new TextLoop();
  private runId?: string;
  private replyId?: string;

  get written() {
    return this.text.length;
  }

  /** Forgets all if the run is another than the last time. */
  setRun(runId: string | undefined) {
    if (runId === undefined || runId === this.runId) return;
    if (this.runId !== undefined) [this.calls, this.text] = [new CallLoop(), new TextLoop()];
    this.runId = runId;
  }

  /** More of a reply's text or reasoning. */
  addText(replyId: string, text: string) {
    this.textOf(replyId).add(text);
  }

  /** The end of a reply's text and reasoning, which together are now `length` long. */
  addTextTail(replyId: string, tail: string, length = tail.length) {
    this.textOf(replyId).addTail(tail, length);
  }

  /** The last of them, oldest first. Those that were added before are skipped. */
  addCalls(calls: FinishedCall[]) {
    this.calls.add(calls);
  }

  /** `replyId` is the newest reply's: an earlier one's text says nothing of now. */
  loop(replyId: string | undefined, openCalls: Pick<Call, 'tool' | 'args'>[]) {
    const text = replyId === this.replyId && openCalls.length === 0 ? this.text : undefined;
    const isWriting = (text?.length ?? 0) > longestRemark;
    return text?.loop ?? (isWriting ? undefined : this.calls.loop(openCalls));
  }

  private textOf(replyId: string) {
    if (replyId !== this.replyId) this.text = new TextLoop();
    this.replyId = replyId;
    return this.text;
  }
}
