import type { Dialog } from '@/companion/reports';
import { digest } from '@/lib/model/digest';
import { readUpdate, type Update } from './calls';
import { isProse, type PiEvent } from './events';

/** A tool call's half-written arguments are replayed with their quotes and brackets closed. */
const closingLength = 32;

type LiveCall = Update & { tool: string; args?: unknown };

/** What a session's event stream shows to be under way. A new stream begins with a replay of it. */
export class Activity {
  /** Only the stream knows which calls of a batch are still out. */
  readonly calls = new Map<string, LiveCall>();
  /** By id. */
  readonly dialogs = new Map<string, Dialog>();
  /** The reply that the model is writing. `isCounted` once its length is a sum of deltas. */
  reply?: { length: number; isCounted?: boolean; mayHaveCall?: boolean; isUnreadable?: boolean };

  /** The releases whose stream begins with the reply so far also say whether they are streaming. */
  replaysReply = false;

  get isEmpty() {
    return this.calls.size === 0 && !this.reply;
  }

  /** Whether anything was printed or written, which the transcript doesn't date. */
  get hasOutput() {
    return (
      Boolean(this.reply?.length || this.reply?.isUnreadable) ||
      [...this.calls.values()].some(({ output }) => output)
    );
  }

  get fingerprint() {
    return digest(`${this.outputs()} ${this.reply?.length}`);
  }

  hasSameCalls(other: Activity) {
    return [...this.calls.keys()].join() === [...other.calls.keys()].join();
  }

  /** Whether this replay shows progress that `earlier` had not seen. */
  isAheadOf(earlier: Activity) {
    // With no calls, either they have ended, which the transcript shows, or none are replayed.
    if (this.calls.size > 0 && this.outputs() !== earlier.outputs()) return true;
    if (this.dialogs.size < earlier.dialogs.size) return true;
    if (!this.replaysReply) return false;
    const [now, before] = [this.reply, earlier.reply];
    if (now?.isUnreadable) return true;
    if (now && before?.isCounted) {
      return now.length > before.length + (before.mayHaveCall ? closingLength : 0);
    }
    return now?.length !== before?.length;
  }

  /** Returns whether the event is progress. */
  apply(event: PiEvent) {
    switch (event.type) {
      case 'message_start': {
        const { length } = event.message;
        this.reply = { length: length ?? 0, isUnreadable: length === undefined };
        return true;
      }
      case 'message_update': {
        const { type = '', delta = '' } = event.assistantMessageEvent ?? {};
        const { length = 0, mayHaveCall = false } = this.reply ?? {};
        this.reply = {
          length: length + delta.length,
          isCounted: true,
          mayHaveCall: mayHaveCall || !isProse(type),
        };
        return true;
      }
      case 'message_end':
        this.reply = undefined;
        return true;
      case 'tool_execution_start':
        this.calls.set(event.toolCallId, { tool: event.toolName, args: event.args });
        return true;
      case 'tool_execution_update': {
        const { toolCallId, toolName: tool, partialResult } = event;
        const { args, output } = this.calls.get(toolCallId) ?? {};
        const shown = readUpdate(tool, { ...partialResult, text: partialResult.content });
        this.calls.set(toolCallId, { tool, args, ...shown });
        return shown.output !== output;
      }
      case 'tool_execution_end':
        this.calls.delete(event.toolCallId);
        return true;
      case 'extension_ui_request':
        if (event.closed) return this.dialogs.delete(event.id);
        this.dialogs.set(event.id, event);
        return false;
      case 'extension_ui_closed':
        return this.dialogs.delete(event.id);
      case 'connected':
        this.replaysReply = event.isStreaming !== undefined;
        return false;
      case 'queue_update':
        return false;
      default:
        return true;
    }
  }

  private outputs() {
    return [...this.calls].map(([id, { output = '' }]) => id + output).join();
  }
}
