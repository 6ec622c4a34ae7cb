import { digest } from '../digest';
import { judgeLastReply } from '../early-end';
import { Loops } from '../loops/loops';
import { TextLoop } from '../loops/text-loop';
import { describeArgs } from '../sanitize';
import type { Actor, Call, Usage } from '../snapshot';
import { addTotals, type Totals } from '../totals';
import type { Compaction, Prompt, Reply, ResultTurn, Turn } from './turn';

/** A page that overlaps none of this many last turns is taken to follow a gap. */
const remembered = 200;
/** A model that writes this much between two calls is no longer just making them. */
const longestRemark = 2000;

/** What has been counted of a turn, so that reading it again counts only what is new. */
interface Counted {
  /** What the run had used before it, and what it has used itself. */
  spent: Totals;
  usage?: Totals;
  subagents?: number;
  isWhole?: boolean;
  /** The ids of its finished calls. */
  calls: Set<string>;
  /** It is of an earlier run. */
  isOver?: boolean;
}

interface Writing {
  id: string;
  text: TextLoop;
  /** How much of each has been taken from the transcript, unless it is streamed. */
  read: { reasoning?: number; text?: number };
  isStreamed?: boolean;
}

/**
 * Makes an actor's facts from its turns, in bounded memory. Keep one for each session or subagent,
 * also between its runs, as some loops span runs. Feed it in any mix of these ways:
 *
 *     reader.read(page);               // the end of the transcript, as often as you like
 *     reader.add(turn);                // an event of a live feed
 *     reader.addText(replyId, delta);  // streamed text
 *
 * Then spread `reader.running()` or `reader.atRest()` into the actor. Only the backend knows which
 * holds, and what the run's id is. If the user takes turns back, start with a new reader.
 */
export class TurnReader {
  private readonly counted = new Map<string, Counted>();
  private last?: Prompt | Reply | Compaction;
  /** The run's reply before `last`. */
  private before?: Reply;
  private promptId?: string;
  /** The reply whose text is being followed. */
  private writing?: Writing;
  private totals: Totals = { isPartial: true };
  private movedAt?: number;
  private readonly loops = new Loops();

  /**
   * Takes consecutive turns, oldest first, up to the newest. They may overlap those read before,
   * or leave a gap. `prompt` began their run: give it if they may not reach back that far.
   */
  read(turns: Turn[], prompt?: Prompt) {
    const isKnown = (turn: Turn) => turn.kind !== 'result' && this.counted.has(turn.id);
    const known = turns.findLastIndex(isKnown);
    const holdsPrompt = turns.some((turn) => turn.kind === 'prompt' && turn.id === prompt?.id);
    if (prompt && !holdsPrompt && prompt.id !== this.promptId) {
      // A run's prompt may be found only after its last turns.
      if (this.promptId !== undefined) this.add(prompt);
      this.promptId = prompt.id;
      this.totals = { ...this.totals, startedAt: prompt.at, isPartial: true };
    }
    if (known < 0 && turns.some(({ kind }) => kind !== 'result')) {
      this.totals = { ...this.totals, isPartial: true };
    }
    const isNewest = (turn: Turn | undefined) =>
      turn?.kind !== 'result' && turn?.id === this.last?.id;
    for (const [at, turn] of turns.entries()) {
      // The results after an older reply are not the last one's.
      if (at === known + 1 && known >= 0 && turn.kind === 'result' && !isNewest(turns[known]))
        break;
      if (at > known || isKnown(turn)) this.add(turn);
    }
  }

  /** Takes the turn that follows the last one, or a newer state of one that it has had. */
  add(turn: Turn) {
    if (turn.kind === 'result') {
      this.addResult(turn);
      return;
    }
    if (!this.counted.has(turn.id)) this.append(turn);
    if (turn.kind === 'prompt') return;
    const isLast = turn.id === this.last?.id;
    const whole = turn.kind === 'reply' && isLast ? this.withKnownResults(turn) : turn;
    if (whole.kind === 'reply' && isLast) this.followText(whole);
    if (isLast) this.last = whole;
    if (whole.kind === 'reply' && whole.id === this.before?.id) this.before = whole;
    this.count(whole);
  }

  /**
   * Takes more of a reply's text or reasoning. The reply need not have been read yet. Where the
   * stream doesn't name it, any id will do that changes from reply to reply.
   */
  addText(replyId: string, delta: string) {
    const writing = this.writingOf(replyId);
    writing.isStreamed = true;
    writing.text.add(delta);
  }

  /** Takes the end of a reply's text and reasoning, which together are now `length` long. */
  addTextTail(replyId: string, tail: string, length: number) {
    const writing = this.writingOf(replyId);
    writing.isStreamed = true;
    writing.text.addTail(tail, length);
  }

  /** The last reply's calls that have no result. */
  get openCalls(): Call[] {
    const { last } = this;
    if (last?.kind !== 'reply' || last.finish === 'aborted' || last.finish === 'error') return [];
    return (last.calls ?? [])
      .filter(({ result }) => !result)
      .map(({ input, result: _result, startsSubagent: _starts, ...call }) => ({
        ...call,
        args: call.args ?? describeArgs(input),
        startedAt: call.startedAt ?? last.endedAt ?? this.movedAt ?? 0,
      }));
  }

  /**
   * The facts of an actor that runs. Pass `calls` if you know the open ones better than the turns
   * do. Streamed text and a call's output move `progress.mark`, but only turns move `progress.at`.
   * `totals` are the actor's own: add its subagents'.
   */
  running(calls = this.openCalls) {
    const { last, writing } = this;
    const results = this.counted.get(last?.id ?? '')?.calls.size;
    const mark = [last?.id, results, writing?.text.length, ...calls.map(markOf)].join();
    return {
      calls,
      isWriting: calls.length === 0 && this.isWriting,
      loop: this.loopWith(calls),
      progress: { at: this.movedAt, mark },
      totals: this.totals,
    };
  }

  /**
   * The facts of an actor that doesn't run. A last reply with no `finish` counts as cut off by a
   * restart. `loop` is set if one run after another brings nothing.
   */
  atRest(): Pick<Actor, 'earlyEnd' | 'loop' | 'lastWords' | 'wasStopped'> & { totals: Totals } {
    const { last, before, totals } = this;
    if (last?.kind === 'compaction') {
      const { id, at, error } = last;
      const verdict = error && judgeLastReply({ text: '', tools: [], error });
      // Some apps compact once the answer is given.
      const lastWords = error ? undefined : before?.text;
      return {
        earlyEnd: verdict && { ...verdict, id, at },
        lastWords,
        loop: this.loops.acrossRuns,
        totals,
      };
    }
    if (last?.kind !== 'reply') return { loop: this.loops.acrossRuns, totals };
    const verdict = judgeEnd(last, before);
    const { id, at, endedAt = at, finish } = last;
    return {
      earlyEnd: verdict && { ...verdict, id, at: endedAt, loop: this.loopWith([])?.kind },
      loop: finish === 'aborted' ? undefined : this.loops.acrossRuns,
      // A model may give its answer along with a last call, and have nothing to add.
      lastWords: verdict ? undefined : (last.text?.trim() || before?.text)?.slice(-4000),
      wasStopped: finish === 'aborted',
      totals,
    };
  }

  private get isWriting() {
    const { writing, last } = this;
    const hasEnded = last?.kind === 'reply' && last.id === writing?.id && last.finish;
    return Boolean(writing?.text.length) && !hasEnded;
  }

  private loopWith(calls: Call[]) {
    const text = calls.length === 0 ? this.writing?.text : undefined;
    const isWriting = (text?.length ?? 0) > longestRemark;
    const loop = this.loops.loop(calls, this.totals);
    // The reply that a compaction follows may be long, and still bring nothing.
    return text?.loop ?? (isWriting && loop?.kind !== 'compactions' ? undefined : loop);
  }

  private append(turn: Prompt | Reply | Compaction) {
    // In some apps a reply never says that it has ended.
    if (this.last?.kind === 'reply' && turn.kind !== 'prompt') this.countWhole(this.last);
    if (turn.kind === 'prompt') this.loops.addPrompt(turn, this.movedAt);
    if (turn.kind === 'compaction') this.loops.addCompaction(this.totals);
    this.counted.set(turn.id, { spent: this.totals, calls: new Set() });
    const [oldest = ''] = this.counted.keys();
    if (this.counted.size > remembered) this.counted.delete(oldest);
    if (this.last?.kind === 'reply') this.before = this.last;
    this.last = turn;
    if (turn.id !== this.writing?.id) this.writing = undefined;
    this.move(turn.at);
    if (turn.kind === 'reply') this.totals = addTotals(this.totals, { steps: 1 });
    if (turn.kind !== 'prompt') return;
    this.before = undefined;
    if (turn.joinsRun) return;
    this.promptId = turn.id;
    this.totals = { startedAt: turn.at, steps: 0 };
    // What an earlier run's turns gain from now on is not this run's.
    for (const counted of this.counted.values()) counted.isOver = true;
  }

  private addResult({ kind: _kind, callId, ...result }: ResultTurn) {
    if (this.last?.kind !== 'reply') return;
    const calls = this.last.calls?.map((call) => (call.id === callId ? { ...call, result } : call));
    this.add({ ...this.last, calls });
  }

  /** Where results come apart, a reply that is read again comes without them. */
  private withKnownResults(reply: Reply): Reply {
    const known = this.last?.kind === 'reply' ? this.last.calls : undefined;
    const calls = reply.calls?.map((call) => ({
      ...call,
      result: call.result ?? known?.find(({ id }) => id === call.id)?.result,
    }));
    return { ...reply, calls };
  }

  private count(turn: Reply | Compaction) {
    const counted = this.counted.get(turn.id);
    if (!counted || counted.isOver) return;
    if (turn.usage) {
      this.totals = addTotals(this.totals, gainOf(turn.usage, counted.usage));
      counted.usage = addTotals(counted.usage, gainOf(turn.usage, counted.usage));
    }
    if (turn.kind !== 'reply') return;
    const subagents = turn.calls?.filter((call) => call.startsSubagent).length ?? 0;
    const started = subagents - (counted.subagents ?? 0);
    if (started > 0) {
      this.totals = addTotals(this.totals, { subagents: started });
      counted.subagents = subagents;
    }
    this.move(turn.endedAt);
    if (turn.finish) this.countWhole(turn);
    for (const call of turn.calls ?? []) {
      const { id, result, startedAt } = call;
      this.move(result?.at ?? startedAt);
      if (!result || counted.calls.has(id)) continue;
      counted.calls.add(id);
      this.loops.addCall(turn.id, call, result, counted.spent);
    }
  }

  private countWhole(reply: Reply) {
    const counted = this.counted.get(reply.id);
    if (!counted || counted.isWhole) return;
    counted.isWhole = true;
    this.loops.addReply(reply, counted.spent);
  }

  private writingOf(id: string) {
    if (this.writing?.id !== id) this.writing = { id, text: new TextLoop(), read: {} };
    return this.writing;
  }

  /** Where no stream brings the last reply's text, takes what it has gained since it was read. */
  private followText(reply: Reply) {
    const { writing } = this;
    if (writing?.isStreamed && (writing.id === reply.id || reply.finish)) return;
    for (const part of ['reasoning', 'text'] as const) {
      const whole = reply[part];
      if (!whole) continue;
      const { text, read } = this.writingOf(reply.id);
      text.add(whole.slice(read[part]));
      read[part] = Math.max(whole.length, read[part] ?? 0);
    }
  }

  private move(at: number | undefined) {
    if (at !== undefined) this.movedAt = Math.max(at, this.movedAt ?? at);
  }
}

const markOf = ({ id, output = '' }: Call) => `${id} ${digest(output)}`;

/** Figures only grow, whatever a stale page says. */
const gainOf = ({ tokens, cost }: Usage, counted: Totals = {}): Totals => ({
  tokens: Math.max(0, tokens - (counted.tokens ?? 0)),
  cost: cost === undefined ? undefined : Math.max(0, cost - (counted.cost ?? 0)),
});

const wordsOf = ({ text = '', calls = [] }: Reply) => ({ text, tools: calls.map((it) => it.tool) });

function judgeEnd(last: Reply, before: Reply | undefined) {
  const { finish, error = finish === 'error' ? { message: '' } : undefined } = last;
  if (finish === 'aborted') return undefined;
  if (!finish && !error) return { kind: 'restart' as const };
  if (last.text === undefined && !error && finish !== 'length') return undefined;
  const wasDropped =
    finish === 'other' &&
    !last.usage?.tokens &&
    before?.finish === 'calls' &&
    !!before.usage?.tokens;
  return judgeLastReply(
    {
      ...wordsOf(last),
      reasoning: last.reasoning,
      error,
      wasCutOff: finish === 'length',
      wasDropped,
    },
    before && wordsOf(before),
  );
}
