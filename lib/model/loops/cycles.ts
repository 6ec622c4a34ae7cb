import { digest } from '../digest';
import type { Loop } from '../snapshot';
import type { Totals } from '../totals';
import type { FinishedCall, Likeness } from './finished-call';
import { RecentSet } from './recent-set';
import { withoutNumbers } from './words';

/** A loop, and what the run had used when it began. */
export type Found = Loop & { spent: Totals };

const leastRounds = 3;
/** The looser the likeness, the more calls in a row must bring nothing new. */
const leastRepeats = { close: 12, numbered: 16 };
const remembered = 120;
/** How many calls of the loop must stand between two odd results, and before another call. */
const callsPerOddResult = 2;
const callsPerOddRequest = 8;
/** Nobody numbers this many calls by hand for a purpose. */
const mostCounted = 100;
const longestSample = 8;

type Entry = FinishedCall & { print: string; isRepeat: boolean };

const printsOf = (entries: Entry[]) => new Set(entries.map(({ print }) => print));

/** The last calls, if each of them has come three times. */
function findRounds(recent: Entry[]) {
  const counts = new Map<string, number>();
  let lacking = 0;
  for (const [back, { print }] of recent.toReversed().entries()) {
    const count = (counts.get(print) ?? 0) + 1;
    counts.set(print, count);
    lacking += Number(count === 1) - Number(count === leastRounds);
    if (lacking === 0) return recent.slice(-back - 1);
  }
  return undefined;
}

/** The last calls, if all but one of them are repeats. */
function findRepeats(recent: Entry[], least: number) {
  const news = recent.flatMap(({ isRepeat }, at) => (isRepeat ? [] : at));
  const [last = -1, before = -1] = news.toReversed();
  const isOdd = recent.slice(0, last).some(({ request }) => request === recent[last]?.request);
  const repeats = recent.slice((isOdd ? before : last) + 1).filter(({ isRepeat }) => isRepeat);
  // To read many files once more, as after a compaction, is no loop.
  const isLoop = repeats.length >= Math.max(least, 1.5 * printsOf(repeats).size);
  return isLoop && recent.at(-1)?.isRepeat ? repeats : undefined;
}

/** One loop, from when it is found until the agent has left it. */
class Cycle {
  readonly members: Entry[];
  readonly spent: Totals;
  size: number;
  /** How many more of its calls must come before it is known to go on. */
  doubt = 0;
  /** Its calls since the last that was not one of them. */
  private unbroken: number;
  /** The requests whose last result was an odd one. */
  private readonly odd = new Set<string>();

  constructor(entries: Entry[]) {
    this.members = [...new Map(entries.map((entry) => [entry.print, entry])).values()];
    this.spent = entries[0]?.spent ?? {};
    this.size = this.unbroken = entries.length;
  }

  /** Returns false if the call ends it. */
  add(entry: Entry) {
    const { print, pattern, isRepeat } = entry;
    const isMember = this.members.some((member) => member.print === print);
    const isOddResult = this.members.some((member) => member.pattern === pattern);
    // One of a few results that take turns, such as a timeout now and then.
    const joins =
      !isMember &&
      isOddResult &&
      isRepeat &&
      this.members.length < remembered &&
      !this.odd.has(pattern);
    if (joins) this.members.push(entry);
    if (isMember || joins) {
      this.size++;
      this.unbroken++;
      this.doubt = Math.max(0, this.doubt - 1);
      this.odd.delete(pattern);
      return true;
    }
    const needed = isOddResult ? callsPerOddResult : callsPerOddRequest;
    // A result that stays changed is progress.
    if (this.unbroken < needed || this.odd.has(pattern)) return false;
    if (isOddResult) this.odd.add(pattern);
    [this.unbroken, this.doubt] = [0, isOddResult ? 1 : 2];
    return true;
  }
}

/**
 * Finds calls that keep coming back with the same results. Their order is not looked at, so
 * parallel calls, and calls that were missed between two readings, don't hide a loop.
 */
export class Cycles {
  private readonly seen = new RecentSet(1000);
  private recent: Entry[] = [];
  private cycle?: Cycle;

  constructor(private readonly likeness: Likeness) {}

  /** Returns whether the call has brought something new. */
  add(call: FinishedCall) {
    const { likeness } = this;
    const print = call.prints[likeness];
    const entry = { ...call, print, isRepeat: !this.seen.add(print) };
    this.recent = [...this.recent, entry].slice(-remembered);
    if (!this.cycle?.add(entry)) {
      const found =
        likeness === 'exact'
          ? findRounds(this.recent)
          : findRepeats(this.recent, leastRepeats[likeness]);
      this.cycle = found && new Cycle(found);
    }
    return !entry.isRepeat;
  }

  get loop(): Found | undefined {
    if (!this.cycle || this.cycle.doubt > 0) return undefined;
    const { members, size, spent } = this.cycle;
    const labels = members.map(({ label }) => label);
    return {
      kind: this.kindOf(this.cycle),
      id: digest(String([...new Set(members.map(({ pattern }) => pattern))].sort())),
      sample: labels.slice(0, longestSample).join('\n'),
      // Repeats don't include the first round.
      rounds: Math.floor(size / members.length) + Number(this.likeness !== 'exact'),
      size,
      spent,
    };
  }

  /** Whether a call that has yet to end is one of the loop's. */
  includes(label: string) {
    return this.cycle?.members.some((it) => withoutNumbers(it.label) === withoutNumbers(label));
  }

  private kindOf({ members, size }: Cycle): Loop['kind'] {
    if (members.some(({ sleeps }) => sleeps)) return 'polling';
    // With a look at the screen among them, the same result shows that nothing moves.
    if (members.every(({ steps }) => steps)) return 'stepping';
    return this.likeness === 'numbered' && size < mostCounted ? 'counting' : 'calls';
  }
}
