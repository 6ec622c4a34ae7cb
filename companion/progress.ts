import crypto from 'node:crypto';
import type { Call } from './call.ts';
import { type AgentEvent, type Live, textOf } from './pi-web.ts';
import type { RunReport } from './protocol.ts';

const finishedKept = 16;
/** A call's update may only show that time has passed. The others are not the agent's doing. */
const notProgress = ['tool_execution_update', 'queue_update', 'bash_execution_update'];

const fingerprint = (text: string) =>
  crypto.createHash('sha1').update(text).digest('base64url').slice(0, 10);

/** What a session's events show of its run. */
export class Progress {
  at?: number;
  retry?: RunReport['retry'];
  finished: RunReport['finished'] = [];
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
    if (type === 'tool_execution_end' && call) {
      const request = fingerprint(JSON.stringify([call.tool, call.args]));
      const result = fingerprint(textOf(event.result?.content));
      this.finished = [...this.finished, { tool: call.tool, request, result }].slice(-finishedKept);
    }
  }
}
