import type { Loop } from '../snapshot';
import { second } from '../time';
import type { Totals } from '../totals';
import type { Prompt, Reply } from '../turns/turn';
import type { Found } from './cycles';
import { Said } from './words';

const leastReplies = 5;
const leastCompactions = 3;
const leastRuns = 3;
/** A shorter text after a compaction only says where things stand. */
const leastWork = 300;
/** A run that begins later than this after the last is on a schedule, which is somebody's plan. */
const longestPauseMs = 45 * second;
/** The same, where the run may be a check on something, or nothing is known of its prompt. */
const shortPauseMs = 10 * second;

/** Counts things that have brought nothing, in a row. */
class Streak {
  size = 0;
  private spent: Totals = {};

  constructor(
    private readonly kind: 'replies' | 'compactions',
    private readonly least: number,
  ) {}

  add(spent: Totals) {
    if (this.size++ === 0) this.spent = spent;
  }

  get loop(): Found | undefined {
    const { kind, size, spent } = this;
    return size < this.least
      ? undefined
      : { kind, id: kind, sample: '', rounds: size, size, spent };
  }
}

/** Finds replies and compactions that bring nothing, within a run. */
export class Spins {
  private readonly said = new Said();
  private readonly replies = new Streak('replies', leastReplies);
  private readonly compactions = new Streak('compactions', leastCompactions);

  /** Takes a reply once it is whole. */
  addReply({ text, reasoning = '', calls = [], finish, error }: Reply, spent: Totals) {
    // A request that failed is retried by the app's own rules.
    if (error || finish === 'error' || finish === 'aborted') return;
    const isNew = text === undefined || this.said.isNew(reasoning + text);
    if (isNew || calls.length > 0 || finish === 'calls') this.replies.size = 0;
    else this.replies.add(spent);
    if (isNew && (text?.length ?? 0) >= leastWork) this.addWork();
  }

  addCompaction(spent: Totals) {
    this.compactions.add(spent);
  }

  addWork() {
    this.replies.size = this.compactions.size = 0;
  }

  get loop() {
    return this.compactions.loop ?? this.replies.loop;
  }
}

/** Finds runs that begin by themselves, one after another, and bring nothing. */
export class SpinningRuns {
  private readonly said = new Said();
  /** When the last few such runs began. */
  private starts: number[] = [];
  private count = 0;
  private answer = '';
  private endedAt?: number;
  /** Absent once the newest run is known to be none of them, or has been counted. */
  private run?: { at: number; pauseMs: number };

  /** Takes a prompt that says nothing new. `endedAt` is when the run before it last did anything. */
  addPrompt({ by, text, at }: Prompt, endedAt: number | undefined) {
    const pauseMs = (at ?? Number.NaN) - (endedAt ?? Number.NaN);
    const mostMs = by || text !== undefined ? longestPauseMs : shortPauseMs;
    if (at === undefined || !(pauseMs <= mostMs)) this.addWork();
    else this.run = { at, pauseMs };
  }

  /** Takes a reply once it is whole. */
  addReply({ text, calls = [], finish, endedAt, at }: Reply) {
    const { run } = this;
    if (calls.length > 0 && (run?.pauseMs ?? 0) > shortPauseMs) this.addWork();
    if (calls.length > 0 || (finish !== 'stop' && finish !== 'other')) return;
    if (text === undefined || this.said.isNew(text)) this.addWork();
    if (!run || !this.run) return;
    this.starts = [...this.starts, run.at].slice(-leastRuns);
    [this.answer, this.endedAt, this.run] = [text?.slice(-500) ?? '', endedAt ?? at, undefined];
    this.count++;
  }

  addWork() {
    [this.count, this.starts, this.run] = [0, [], undefined];
  }

  get loop(): Loop | undefined {
    const { count, answer, endedAt, starts } = this;
    const [from = 0] = starts;
    if (count < leastRuns) return undefined;
    const span = { from, to: Math.max(endedAt ?? 0, ...starts) };
    return { kind: 'runs', id: 'runs', sample: answer.trim(), rounds: count, size: count, span };
  }
}
