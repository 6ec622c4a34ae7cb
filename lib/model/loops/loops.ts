import type { Call, Loop } from '../snapshot';
import type { Totals } from '../totals';
import type { Prompt, Reply, Result, TurnCall } from '../turns/turn';
import { Cycles, type Found } from './cycles';
import { Failures } from './failures';
import { labelOf, toFinished } from './finished-call';
import { RecentSet } from './recent-set';
import { SpinningRuns, Spins } from './spins';
import { Said } from './words';

const newFinders = () => ({
  cycles: [new Cycles('exact'), new Cycles('close')],
  counting: new Cycles('numbered'),
  failures: new Failures(),
  spins: new Spins(),
});

function withUsage({ spent, ...loop }: Found, totals: Totals): Loop {
  const tokens = (totals.tokens ?? 0) - (spent.tokens ?? 0);
  const cost = (totals.cost ?? 0) - (spent.cost ?? 0);
  return tokens > 0 ? { ...loop, usage: { tokens, cost } } : loop;
}

/** Follows an actor's turns with every finder of loops, but for those in a text. */
export class Loops {
  private inRun = newFinders();
  private readonly runs = new SpinningRuns();
  /** These two are of all its runs. */
  private readonly prompts = new Said();
  private readonly calls = new RecentSet(200);

  addPrompt(prompt: Prompt, lastMovedAt: number | undefined) {
    const { by, text, joinsRun } = prompt;
    const isNew = by === 'person' || (text !== undefined && this.prompts.isNew(text));
    // What a person says during a run may well change its course.
    const maySteer = by !== 'extension' && (isNew || text === undefined);
    if (!joinsRun || maySteer) this.inRun = newFinders();
    if (isNew) this.runs.addWork();
    else if (!joinsRun) this.runs.addPrompt(prompt, lastMovedAt);
  }

  /** Takes a reply once it is whole. `spent` is always what the run had used before the turn. */
  addReply(reply: Reply, spent: Totals) {
    this.inRun.spins.addReply(reply, spent);
    this.runs.addReply(reply);
  }

  addCompaction(spent: Totals) {
    this.inRun.spins.addCompaction(spent);
  }

  addCall(replyId: string, call: TurnCall, result: Result, spent: Totals) {
    const { cycles, counting, failures, spins } = this.inRun;
    // A result that can't be read is not known to be the same as any other.
    const isUnread = result.text === undefined && result.digest === undefined;
    const finished = toFinished(call, isUnread ? { digest: replyId + call.id } : result, spent);
    const isNew = cycles.map((it) => it.add(finished)).every(Boolean);
    counting.add(finished);
    failures.add(replyId, call, result, finished, isNew);
    // A long wait fills the context too.
    if (isNew || finished.sleeps || finished.steps) spins.addWork();
    if (this.calls.add(finished.prints.close)) this.runs.addWork();
  }

  get acrossRuns() {
    return this.runs.loop;
  }

  /** The one with the best evidence. A cycle is left as soon as another call begins. */
  loop(openCalls: Call[], totals: Totals): Loop | undefined {
    const { cycles, counting, failures, spins } = this.inRun;
    const goingOn = (it: Cycles) =>
      openCalls.every((call) => it.includes(labelOf(call))) ? it.loop : undefined;
    const [longest] = [failures.loop, ...cycles.map(goingOn)]
      .filter((it) => it !== undefined)
      .sort((a, b) => b.size - a.size);
    const found = spins.loop ?? longest ?? goingOn(counting);
    return found ? withUsage(found, totals) : this.acrossRuns;
  }
}
