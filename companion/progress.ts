import type { AgentEvent } from './pi-web.ts';
import type { RunReport } from './reports.ts';

/** About what a fast model writes between two reports. */
const tailKept = 1200;
/** A call's update may only show that time has passed. The others are not the agent's doing. */
const notProgress = ['tool_execution_update', 'queue_update', 'bash_execution_update'];

/** What a session's events show of its run, and its transcript doesn't. */
export class Progress {
  at?: number;
  retry?: RunReport['retry'];
  reply?: RunReport['reply'];
  endedAt?: number;

  onEvent(event: AgentEvent) {
    const { type, message, attempt, maxAttempts, errorMessage, delayMs = 0 } = event;
    if (!notProgress.includes(type) || event.parentToolCallId) this.at = Date.now();
    if (type === 'message_start') this.retry = undefined;
    if (type === 'agent_end') this.endedAt = Date.now();
    if (type === 'auto_retry_start' || type === 'summarization_retry_scheduled') {
      this.retry = { attempt, maxAttempts, errorMessage, until: Date.now() + delayMs };
    }
    if (type === 'message_update') this.addToReply(event);
    if (type === 'message_end' && message?.role === 'assistant') this.reply = undefined;
  }

  private addToReply({ message, assistantMessageEvent }: AgentEvent) {
    const { type = '', delta = '' } = assistantMessageEvent ?? {};
    if (type !== 'text_delta' && type !== 'thinking_delta') return;
    const { id = String(message?.timestamp), tail = '', length = 0 } = this.reply ?? {};
    this.reply = { id, tail: (tail + delta).slice(-tailKept), length: length + delta.length };
  }
}
