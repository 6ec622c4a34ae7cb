import crypto from 'node:crypto';
import type { Call } from './call.ts';
import { type AgentEvent, type Live, shortened, textOf } from './pi-web.ts';
import type { FinishedReport, RunReport } from './protocol.ts';

const finishedKept = 8;
/** About what a fast model writes between two reports. */
const tailKept = 1200;
/** A call's update may only show that time has passed. The others are not the agent's doing. */
const notProgress = ['tool_execution_update', 'queue_update', 'bash_execution_update'];

const fingerprint = (text: string) =>
  crypto.createHash('sha1').update(text).digest('base64url').slice(0, 10);

/** What a session's events show of its run. */
export class Progress {
  at?: number;
  retry?: RunReport['retry'];
  reply?: RunReport['reply'];
  finished: FinishedReport[] = [];
  private usage?: FinishedReport['usage'];
  endedAt?: number;
  private knownRunId?: string;
  private readonly live: Live;

  constructor(live: Live) {
    this.live = live;
  }

  /** The time of the last prompt, or of an extension's message that followed the end of a run. */
  get runId() {
    if (this.knownRunId) return this.knownRunId;
    const entries = this.live.inner.sessionManager
      .getBranch()
      .filter(({ type, message }) => message || type === 'custom_message');
    const first = entries.findLast(({ message }, at) =>
      message && message.role !== 'custom'
        ? message.role === 'user'
        : /^(stop|aborted)$/.test(entries[at - 1]?.message?.stopReason ?? ''),
    );
    this.knownRunId = first && String(first.message?.timestamp ?? Date.parse(first.timestamp));
    return this.knownRunId;
  }

  /** `call` is the one that the event is about. */
  onEvent(event: AgentEvent, call: Call | undefined) {
    const { type, message, attempt, maxAttempts, errorMessage, delayMs = 0 } = event;
    if (!notProgress.includes(type) || event.parentToolCallId) this.at = Date.now();
    if (type === 'message_start') this.retry = undefined;
    if (type === 'agent_end') this.endedAt = Date.now();
    if (type === 'auto_retry_start' || type === 'summarization_retry_scheduled') {
      this.retry = { attempt, maxAttempts, errorMessage, until: Date.now() + delayMs };
    }
    if (type === 'message_end' && (message?.role === 'user' || message?.role === 'custom')) {
      // pi records the message straight after this event.
      this.knownRunId = undefined;
      if (message.role === 'user') this.finished = [];
    }
    if (type === 'message_update') this.addToReply(event);
    if (type === 'message_end' && message?.role === 'assistant') {
      const { totalTokens: tokens, cost } = message.usage ?? {};
      this.usage = tokens ? { tokens, cost: cost?.total } : undefined;
      this.reply = undefined;
    }
    if (type === 'tool_execution_end' && call) this.finish(call, textOf(event.result?.content));
  }

  private addToReply({ assistantMessageEvent: { type = '', delta = '' } = {} }: AgentEvent) {
    if (type !== 'text_delta' && type !== 'thinking_delta') return;
    const { id = String(Date.now()), tail = '', length = 0 } = this.reply ?? {};
    this.reply = { id, tail: (tail + delta).slice(-tailKept), length: length + delta.length };
  }

  private finish({ id, tool, args, startedAt }: Call, output: string) {
    const report = {
      id: `${id} ${startedAt}`,
      tool,
      input: shortened(args, (text) => text.slice(0, 200)),
      result: fingerprint(JSON.stringify([args, output])),
      usage: this.usage,
    };
    this.finished = [...this.finished, report].slice(-finishedKept);
    this.usage = undefined;
  }
}
