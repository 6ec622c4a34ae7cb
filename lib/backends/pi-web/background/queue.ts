import * as v from 'valibot';
import type { StepRecord } from '@/lib/model/action';
import { ServerError } from '@/lib/model/failure';
import { without } from '@/lib/model/lists';
import { msg } from '@/lib/model/message';
import { second, timeout } from '@/lib/model/time';
import { logFailure } from '@/lib/platform/log';
import type { PiPlanContext } from './steps';
import { imagesIn } from './stop-warning';

/** The plan's read just before a step has the queue already. */
const freshMs = 0.5 * second;
const clearMs = 4 * second;
const gatewayTimeout = 504;
const turnsDuringStop = 12;

/** What the journal keeps of a step that took prompts off the queue. */
const tallySchema = v.object({
  kept: v.number(),
  /** Those of them that had only images, so that nothing came back. */
  textless: v.optional(v.number()),
  /** Those that turned out to stay on the server. */
  left: v.optional(v.number()),
  images: v.optional(v.picklist(['some', 'unknown'])),
  /** Absent if there was nothing to clear. */
  clear: v.optional(v.picklist(['done', 'refused', 'unanswered'])),
});
type Tally = v.InferInput<typeof tallySchema>;

const hasText = (prompt: string) => prompt.trim() !== '';

const tallyOf = (prompts: string[], images: Tally['images']): Tally => ({
  kept: prompts.length,
  textless: prompts.filter((prompt) => !hasText(prompt)).length,
  images,
});

export const talliesIn = (records: (StepRecord | undefined)[]) =>
  records.flatMap((record) => [record?.result].flat().filter((it) => v.is(tallySchema, it)));

/** Takes a session's queued prompts back: an abort runs a steering one, and a settle drops them all. */
export class Queue {
  /** How many of the kept prompts the agent ran after all. */
  takenUp = 0;
  /** What this plan has kept and counted, and the server may still hold. */
  private uncleared: string[] = [];
  /** Kept before a clear that got no response. That clear may yet arrive, so they stay kept. */
  private inDoubt: string[];

  constructor(private readonly context: PiPlanContext) {
    this.inDoubt = this.run?.promptsInDoubt ?? [];
  }

  get isKnownEmpty() {
    return this.fresh()?.length === 0;
  }

  /** Keeps the prompts, and only then clears them. If it can't read them it throws, and takes none. */
  async take(signal: AbortSignal): Promise<Tally> {
    const { client, request, sent, forgetPrompts } = this.context;
    const queued = await this.read(signal);
    if (queued.length === 0) return { kept: 0 };
    const images = imagesIn(queued, { id: request.sessionId, run: this.run, sent });
    const kept = without(await this.keep(queued), this.uncleared);
    this.uncleared = queued;

    let cleared: string[];
    try {
      const deadline = timeout(client.http.withLatency(clearMs));
      cleared = await client.clearQueue(request.sessionId, deadline);
    } catch (error) {
      const { status } = logFailure('clear queue', error);
      const isRefused = status !== undefined && status !== gatewayTimeout;
      if (!isRefused) this.inDoubt = queued;
      // Refused ones too: this plan may end before it gets to leave them.
      this.tellLaterStops(queued);
      return { ...tallyOf(kept, images), clear: isRefused ? 'refused' : 'unanswered' };
    }
    const late = without(cleared, queued);
    if (late.length > 0) await this.keep(cleared);
    // Unless an earlier clear arrived late, the agent or the page took these in the meantime.
    const gone = this.inDoubt.length > 0 ? [] : without(queued, cleared);
    if (gone.length > 0) await forgetPrompts(gone);
    sent.unmarkHeld(request.sessionId, cleared);
    this.uncleared = [];
    this.inDoubt = [];
    this.tellLaterStops([]);
    if (this.run) this.run.queue = [];
    return { ...tallyOf([...without(kept, gone), ...late], images), clear: 'done' };
  }

  /** A settle also drops the run's own prompt, if that has not reached the transcript. */
  async keepUnstarted(): Promise<Tally> {
    const { request, sent } = this.context;
    const prompt = this.run && sent.unstarted(request.sessionId, this.run);
    if (!prompt) return { kept: 0 };
    await this.keep([prompt.text]);
    return tallyOf([prompt.text], prompt.hasImages ? 'some' : undefined);
  }

  /** After a clear that failed: tries again, since what stays queued must not be in the composer too. */
  async takeOrLeave(signal: AbortSignal): Promise<Tally> {
    const tally = await this.take(signal);
    if (tally.clear !== 'refused') return { ...tally, clear: tally.clear ?? 'done' };
    const left = without(await this.read(signal, { maxAgeMs: 0 }), this.inDoubt);
    await this.context.forgetPrompts(left);
    this.tellLaterStops(this.inDoubt);
    return { ...tally, left: left.length };
  }

  /** Where no clear was seen to work, the agent may have taken up a prompt that is also kept. */
  async forgetTakenUp() {
    const { client, request, forgetPrompts } = this.context;
    const { messages = [] } = (await client.page(request.sessionId, turnsDuringStop)) ?? {};
    const taken = messages
      .filter(({ role, timestamp = 0 }) => role === 'user' && timestamp > Number(request.runId))
      .map(({ text = '' }) => text);
    if (taken.length === 0) return;
    await forgetPrompts(taken);
    this.takenUp = this.uncleared.length - without(this.uncleared, taken).length;
  }

  /** Returns those that no earlier stop has handed back. */
  async keep(prompts: string[]) {
    const unkept = without(prompts, this.inDoubt);
    const texts = unkept.filter(hasText);
    if (texts.length > 0) await this.context.keepPrompts(texts);
    return unkept;
  }

  private tellLaterStops(kept: string[]) {
    if (this.run) this.run.promptsInDoubt = kept;
  }

  private get run() {
    return this.context.runs.get(this.context.request.sessionId);
  }

  private fresh(maxAgeMs = freshMs) {
    const { run } = this;
    return run && Date.now() - run.queueReadAt < maxAgeMs ? run.queue : undefined;
  }

  private async read(signal: AbortSignal, { maxAgeMs = freshMs } = {}) {
    const { client, request } = this.context;
    const known = this.fresh(maxAgeMs);
    if (known) return known;
    // Where reads fail, commands may still get through.
    const state = await client
      .state(request.sessionId)
      .catch(() => client.askState(request.sessionId, signal));
    if (!state) return [];
    if (state.queuedMessages) return state.queuedMessages;
    throw new ServerError({ cause: 'not-understood', detail: 'state.queuedMessages' });
  }
}

/** What a receipt says of the queue. */
export function queueRemarks(steps: StepRecord[], takenUp: number) {
  const tallies = talliesIn(steps);
  const last = tallies.findLast(({ clear }) => clear);
  const kept = tallies.reduce((sum, { kept, left = 0 }) => sum + kept - left, -takenUp);
  const images = kept > 0 ? tallies.map((tally) => tally.images) : [];
  const texts = tallies.reduce((rest, { textless = 0 }) => rest - textless, kept);

  const remarks = [
    texts > 0 && (texts === 1 ? msg('pi_prompt_back') : msg('pi_prompts_back', texts)),
    images.includes('some')
      ? msg('pi_images_lost')
      : images.includes('unknown') && msg('pi_images_maybe_lost'),
    Boolean(last?.left) && msg('pi_prompts_left'),
    kept > 0 && last !== undefined && last.clear !== 'done' && msg('pi_prompts_maybe_left'),
  ];
  return remarks.filter((remark) => remark !== false);
}
