import { digest } from '../digest';
import { commandOf, describeArgs, line } from '../sanitize';
import type { Call, Loop, Usage } from '../snapshot';

const leastRounds = 3;
const longestCycle = 4;
const remembered = 24;

export interface FinishedCall {
  /** Unlike any other of its run. */
  id: string;
  tool: string;
  input: unknown;
  /** The result, or anything that differs whenever that does. */
  result: unknown;
  /** What the reply that made it cost. Of a reply's calls, only one has it. */
  usage?: Usage;
}

interface Entry {
  id: string;
  label: string;
  request: string;
  /** Of the request and its result. */
  fingerprint: string;
  sleeps: boolean;
  steps: boolean;
  usage?: Usage;
}

/** A word that waits, where a command or a subcommand stands. */
const sleeping =
  /(^|[;&|(\n]|\b(do|then|time\.|gh \w+|kubectl|docker|podman))\s*(sleep|Start-Sleep|wait|watch)\b|setTimeout\(|--(watch|wait)\b/i;
const waitingTool = /(^|_)(sleep|wait|await|poll)(_|$)|^(bash|task|shell)_?output$/i;

/** Sending a key, a click or a scroll is only acknowledged, whether or not anything moved. */
const stepping =
  /(^|[_-])(click|tap|swipe|scroll|press|key|keys|keypress|keyevent|stdin|next)([_-]|$)/i;
const steppingCommand = /\b(xdotool|ydotool|cliclick|send-keys|input (tap|swipe|keyevent))\b/;

function isStep(tool: string, input: unknown) {
  const { action, command, input: typed }: Record<string, unknown> = Object(input);
  return (
    stepping.test(tool) ||
    stepping.test(String(action)) ||
    steppingCommand.test(`${command} ${typed}`)
  );
}

function kindOf(members: Entry[]): Loop['kind'] {
  if (members.some(({ sleeps }) => sleeps)) return 'polling';
  // With a look at the screen among them, the same result shows that nothing moves.
  return members.every(({ steps }) => steps) ? 'stepping' : 'calls';
}

const labelOf = ({ tool, args }: Pick<Call, 'tool' | 'args'>) =>
  line(`${tool}: ${commandOf({ args }) ?? args}`, 120).replace(/:$/, '');

/** A model words its description of the same command anew each time. */
function essenceOf(input: unknown) {
  if (!(input instanceof Object && 'command' in input)) return input;
  return { ...input, description: undefined, summary: undefined };
}

function toEntry({ id, tool, input, result, usage }: FinishedCall): Entry {
  const args = describeArgs(input);
  const request = digest(JSON.stringify([tool, essenceOf(input)]));
  const fingerprint = request + digest(JSON.stringify(result) ?? '');
  const sleeps =
    waitingTool.test(tool) ||
    Object.values(input ?? {}).some((value) => typeof value === 'string' && sleeping.test(value));
  const steps = isStep(tool, input);
  return { id, label: labelOf({ tool, args }), request, fingerprint, sleeps, steps, usage };
}

class Cycle {
  readonly members = new Map<string, Entry & { count: number }>();
  size = 0;
  readonly usage = { tokens: 0, cost: 0 };

  constructor(entries: Entry[]) {
    for (const entry of entries) this.add(entry);
  }

  get rounds() {
    return Math.min(...[...this.members.values()].map(({ count }) => count));
  }

  add(entry: Entry) {
    const { count = 0 } = this.members.get(entry.fingerprint) ?? {};
    this.members.set(entry.fingerprint, { ...entry, count: count + 1 });
    this.size++;
    this.usage.tokens += entry.usage?.tokens ?? 0;
    this.usage.cost += entry.usage?.cost ?? 0;
  }
}

/**
 * Finds a few calls that keep coming back with the same results. Their order is not looked at, so
 * parallel calls, and calls that were missed between two readings, don't hide a loop.
 */
export class CallLoop {
  private recent: Entry[] = [];
  private cycle?: Cycle;

  /** Takes a run's last calls, oldest first. */
  add(calls: FinishedCall[]) {
    const known = calls.findLastIndex((call) => this.recent.some(({ id }) => id === call.id));
    for (const entry of calls.slice(known + 1).map(toEntry)) {
      this.recent = [...this.recent, entry].slice(-remembered);
      this.cycle?.add(entry);
      if (!this.cycle || !this.holds(this.cycle)) this.cycle = this.findCycle();
    }
  }

  /** Undefined once the agent tries something else. */
  loop(openCalls: Pick<Call, 'tool' | 'args'>[]): Loop | undefined {
    if (!this.cycle) return undefined;
    const { rounds, size, usage } = this.cycle;
    const members = [...this.cycle.members.values()];
    const labels = members.map(({ label }) => label);
    if (!openCalls.every((call) => labels.includes(labelOf(call)))) return undefined;
    return {
      kind: kindOf(members),
      id: digest(String(members.map(({ request }) => request).sort())),
      sample: labels.join('\n'),
      rounds,
      size,
      usage: usage.tokens > 0 ? { ...usage } : undefined,
    };
  }

  private holds({ members, rounds }: Cycle) {
    const last = this.recent.slice(-2 * longestCycle).map(({ fingerprint }) => fingerprint);
    const allRecur = [...members.keys()].every((member) => last.includes(member));
    return members.size <= longestCycle && rounds >= leastRounds && allRecur;
  }

  /** The longest end of the recent calls that is one. */
  private findCycle() {
    for (const from of this.recent.keys()) {
      const cycle = new Cycle(this.recent.slice(from));
      if (this.holds(cycle)) return cycle;
    }
    return undefined;
  }
}
