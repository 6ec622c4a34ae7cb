import * as v from 'valibot';
import { second } from '@/lib/model/time';
import type { HttpClient } from '@/lib/watch/http/http-client';
import type { Run } from './run';

const promptSchema = v.object({
  type: v.picklist(['prompt', 'steer', 'follow_up']),
  message: v.string(),
  images: v.optional(v.array(v.unknown()), []),
  streamingBehavior: v.optional(v.string()),
});
const promptsKept = 100;
/** The two clocks may differ by this much. */
const toleranceMs = 2 * second;

interface SentPrompt {
  sessionId: string;
  text: string;
  sentAt: number;
  hasImages: boolean;
  /** It was meant to wait behind a run. */
  isQueued: boolean;
  answeredAt?: number;
  /** Set if it was still unanswered when its session was stopped. */
  heldAtStop?: { runId?: string };
}

/** What the app's page has sent, for what pi-web doesn't tell. It is kept only in memory. */
export class SentPrompts {
  private prompts: SentPrompt[] = [];

  constructor(private readonly http: Pick<HttpClient, 'localTime'>) {}

  note(sessionId: string, json: unknown, finished: Promise<void>) {
    const { success, output } = v.safeParse(promptSchema, json);
    if (!success) return;
    const prompt: SentPrompt = {
      sessionId,
      text: output.message,
      sentAt: Date.now(),
      hasImages: output.images.length > 0,
      isQueued: output.type !== 'prompt' || output.streamingBehavior !== undefined,
    };
    this.prompts = [...this.prompts, prompt].slice(-promptsKept);
    void finished.then(() => {
      prompt.answeredAt = Date.now();
    });
  }

  has(sessionId: string, text: string) {
    return this.find(sessionId, text) !== undefined;
  }

  /** pi-web gives back only a queued prompt's text. Undefined if it was not seen being sent. */
  hadImages(sessionId: string, text: string) {
    return this.find(sessionId, text)?.hasImages;
  }

  /** The prompt that began this run, while a hook keeps it from the agent and so from the transcript. */
  unstarted(sessionId: string, run: Pick<Run, 'kind' | 'isStreaming' | 'runId'>) {
    const prompt = this.of(sessionId).findLast(({ isQueued }) => !isQueued);
    if (!prompt || prompt.text.startsWith('/') || run.isStreaming || run.kind !== 'agent') return;
    // Until then, the run's id is the time of the prompt before.
    const isRecorded = this.http.localTime(Number(run.runId)) > prompt.sentAt - toleranceMs;
    return isRecorded ? undefined : prompt;
  }

  /** Ignored Stops use up the page's connections, and the browser then holds what it sends. */
  markHeld(sessionId: string, runId: string | undefined) {
    for (const prompt of this.of(sessionId)) {
      if (prompt.isQueued && !prompt.answeredAt) prompt.heldAtStop = { runId };
    }
  }

  /** These reached the server's queue after all. */
  unmarkHeld(sessionId: string, texts: string[]) {
    for (const text of texts) delete this.find(sessionId, text)?.heldAtStop;
  }

  wasHeld(sessionId: string, stoppedRunId: string | undefined) {
    return this.of(sessionId).some(
      ({ heldAtStop }) => heldAtStop && heldAtStop.runId === stoppedRunId,
    );
  }

  /** Whether a prompt that was held during a stop began this later run. */
  beganRun(sessionId: string, runId: string, startedAt: number) {
    return this.of(sessionId).some(
      ({ heldAtStop, answeredAt = Date.now() }) =>
        heldAtStop &&
        Number(runId) > Number(heldAtStop.runId) &&
        startedAt <= answeredAt + toleranceMs,
    );
  }

  private of(sessionId: string) {
    return this.prompts.filter((prompt) => prompt.sessionId === sessionId);
  }

  private find(sessionId: string, text: string) {
    return this.of(sessionId).findLast((prompt) => prompt.text === text);
  }
}
