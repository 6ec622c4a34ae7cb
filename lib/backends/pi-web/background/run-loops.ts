import { LoopDetector } from '@/lib/model/loops/detector';
import type { Call, Usage } from '@/lib/model/snapshot';
import type { PiEvent } from './events';
import { finishedCallId, type Transcript } from './transcript';

/** Feeds a run's loop detector from its stream, and from its transcript where it has none. */
export class RunLoops {
  private readonly detector = new LoopDetector();
  /** Undefined between replies. */
  private replyId?: string;
  private usage?: Usage;
  /** The last reply's calls. */
  private readonly requests = new Map<string, { tool: string; input: unknown; usage?: Usage }>();

  applyTranscript({ runId, finishedCalls = [] }: Transcript) {
    this.detector.setRun(runId);
    this.detector.addCalls(finishedCalls);
  }

  apply(event: PiEvent) {
    const { detector, requests } = this;
    if (event.type === 'message_start') {
      this.replyId = String(event.message.timestamp);
      detector.addTextTail(this.replyId, event.message.prose);
      requests.clear();
    } else if (event.type === 'message_update') {
      const { type = '', delta = '' } = event.assistantMessageEvent ?? {};
      // Older releases don't replay the start of a reply that is under way.
      this.replyId ??= String(Date.now());
      if (/^(text|thinking)_/.test(type)) detector.addText(this.replyId, delta);
    } else if (event.type === 'message_end') {
      [this.replyId, this.usage] = [undefined, event.message?.usage];
    } else if (event.type === 'tool_execution_start') {
      requests.set(event.toolCallId, {
        tool: event.toolName,
        input: event.args,
        usage: this.usage,
      });
      this.usage = undefined;
    } else if (event.type === 'whole_message') {
      const { role, timestamp, toolCallId = '', prose: result } = event.message;
      const request = requests.get(toolCallId);
      if (role === 'user') detector.setRun(timestamp?.toString());
      if (request) detector.addCalls([{ ...request, id: finishedCallId(event.message), result }]);
    }
  }

  loop(openCalls: Call[]) {
    return this.detector.loop(this.replyId, openCalls);
  }
}
