import type { Dialog } from '@/companion/reports';
import { msg } from '@/lib/model/message';
import type { Actor, Progress, Question, Wait } from '@/lib/model/snapshot';
import { second } from '@/lib/model/time';
import type { RunKind } from '../details';
import type { PiCall } from './calls';
import type { Transcript } from './transcript';

/** pi gives up on a silent model after 300 s, and tries again. */
const modelThresholds = { stuckMs: 330 * second };

export function retryWait(
  retry: { attempt?: number; maxAttempts?: number; errorMessage?: string },
  until: number,
): Wait {
  const { attempt = '?', maxAttempts = '?', errorMessage = '' } = retry;
  return {
    reason: msg('pi_wait_retry', attempt, maxAttempts, errorMessage),
    until,
    retryAfter: errorMessage,
  };
}

function questionOf({ id, method, title, message, options }: Dialog, askerId: string): Question {
  const form = { id, askerId, text: [title, message].filter(Boolean).join('\n') };
  const isChoice = method === 'select' && options?.length;
  return {
    text: title || msg('pi_question'),
    form: isChoice ? { ...form, options } : method === 'confirm' ? form : undefined,
  };
}

/** What a running session is doing, beyond what its transcript says. */
export abstract class Run {
  kind: RunKind = 'agent';
  /** The agent has started. Until then, the transcript still ends with the run before. */
  isStreaming = false;
  /** The queued prompts, as last heard of, and when the server was last asked for them. */
  queue?: string[];
  queueReadAt = 0;
  queuedImages?: number;
  /** Queued prompts that a stop has kept, though no clear was seen to work. */
  promptsInDoubt: string[] = [];
  protected isCompacting = false;
  protected wait?: Wait;

  constructor(readonly transcript: Transcript) {}

  abstract get runId(): string | undefined;
  abstract calls(): PiCall[];
  /** `doubted` are calls that may have finished. `dialog` asks the user. */
  protected abstract state(): {
    progress: Progress;
    dialog?: Dialog;
    doubted?: PiCall[];
    wasPrompted?: boolean;
  };

  /** All of an actor but its calls and totals, whose subagents a run doesn't know. */
  describe(observedAt: number | undefined): Omit<Actor, 'id' | 'calls'> {
    const { progress, dialog, doubted = [], wasPrompted } = this.state();
    const calls = this.calls();
    const hidden = calls.filter(({ hidesOutput }) => hidesOutput);
    // Until then, silence proves nothing.
    const until = Math.max(
      progress.at ?? 0,
      ...hidden.map(({ startedAt, timeoutMs = Infinity }) => startedAt + timeoutMs),
      ...doubted.map(({ startedAt, timeoutMs = 0 }) => startedAt + timeoutMs),
    );
    const notes = [
      ...(hidden.length > 0 ? [msg('pi_output_hidden')] : []),
      ...(doubted.length > 0 ? [msg('pi_batch_in_doubt')] : []),
    ];
    const isShell = this.kind === 'shell';
    const compacting = this.isCompacting ? msg('pi_work_compaction') : undefined;
    const isAgent = this.kind === 'agent' && this.isStreaming;
    const { loop, isWriting } = isAgent ? this.transcript.reader.running(calls) : {};
    return {
      phase: 'running',
      runId: this.runId,
      wasPrompted,
      work: isShell ? msg('pi_work_shell') : compacting,
      thresholds: isShell ? undefined : modelThresholds,
      wait: this.wait,
      question: dialog && questionOf(dialog, this.transcript.id),
      loop,
      isWriting,
      progress: { ...progress, at: Math.min(until, Date.now()) || undefined, observedAt },
      notes: notes.length > 0 ? notes : undefined,
    };
  }
}
