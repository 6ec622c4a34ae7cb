import { second } from '../time';
import { type BlindSpan, type Clock, watchedBetween } from './clock';
import { type Actor, type Call, family, type Patience, type Question, type Wait } from './snapshot';
import { type State, worstOf } from './states';

const defaultGraceMs = 30 * second;

export interface Finding {
  state: State;
  why?: 'stop-ignored' | 'overdue' | 'quiet' | 'repeating' | 'snoozed';
  /** The call that holds the run up. */
  call?: Omit<Call, 'child'>;
  /** The last progress, moved on by the time that nobody watched. */
  quietSince?: number;
  /** When the call's limit, the wait or the user's patience runs out. */
  until?: number;
  wait?: Wait;
  question?: Question;
}

export interface Circumstances {
  now: number;
  clock?: Clock;
  blind: BlindSpan[];
  limitsFor(tool: string | undefined, patience: Patience | undefined): Required<Patience>;
}

interface Leaf {
  owner: Actor;
  call?: Call;
  /** The nearest call above, when the owner is a subagent. */
  through?: Call;
}

/** What the run is really waiting on: the calls and models at the ends of its subagents. */
function leavesOf(owner: Actor, through?: Call): Leaf[] {
  if (owner.calls.length === 0) return [{ owner, through }];
  return owner.calls.flatMap((call) =>
    call.child?.phase === 'running' ? leavesOf(call.child, call) : [{ owner, call, through }],
  );
}

const lastSign = ({ owner, call }: Leaf) => Math.max(owner.progress.at ?? 0, call?.startedAt ?? 0);

function shown(call: Call | undefined) {
  if (!call) return undefined;
  const { child: _child, ...own } = call;
  return own;
}

function examine(leaf: Leaf, clock: Clock, { now, blind, limitsFor }: Circumstances): Finding {
  const { owner, call, through } = leaf;
  const seenAt = Math.min(now, owner.progress.observedAt ?? now);
  const quietMs = watchedBetween(clock.progressAt, seenAt, blind);
  const finding = { call: shown(call ?? through), quietSince: now - quietMs };
  if (owner.wait && owner.wait.until > now) {
    return { state: 'waiting', call: finding.call, wait: owner.wait, until: owner.wait.until };
  }

  const { slowMs, stuckMs } = limitsFor(call?.tool, call ? call.patience : owner.patience);
  let until: number | undefined;
  if (call?.timeoutMs !== undefined) {
    const startedAt = Math.max(call.startedAt, clock.askedAt ?? 0);
    const overdueMs = watchedBetween(startedAt, seenAt, blind) - call.timeoutMs;
    until = startedAt + call.timeoutMs;
    if (Math.min(overdueMs, quietMs) >= (call.graceMs ?? defaultGraceMs)) {
      return { ...finding, state: 'stuck', why: 'overdue', until };
    }
  } else if (quietMs >= stuckMs) return { ...finding, state: 'stuck', why: 'quiet' };

  if (quietMs >= slowMs) return { ...finding, state: 'slow', why: 'quiet', until };
  if (owner.repeating) return { ...finding, state: 'slow', why: 'repeating', until };
  return { ...finding, state: 'working', until };
}

/** Says what an actor is waiting for, and whether that is a reason to worry. */
export function diagnose(actor: Actor, circumstances: Circumstances): Finding {
  const asking = family(actor).find(({ question }) => question);
  if (asking) return { state: 'needs-you', question: asking.question };
  if (actor.phase !== 'running') return { state: actor.phase, call: shown(actor.calls[0]) };

  const { now, clock = { progressAt: now } } = circumstances;
  const quietestFirst = leavesOf(actor).sort((a, b) => lastSign(a) - lastSign(b));
  const finding = worstOf(quietestFirst.map((leaf) => examine(leaf, clock, circumstances)));

  if (clock.stopIgnored) return { ...finding, state: 'stuck', why: 'stop-ignored' };
  const isWorrying = finding.state === 'slow' || finding.state === 'stuck';
  if (isWorrying && clock.snoozedUntil !== undefined && clock.snoozedUntil > now) {
    return { ...finding, state: 'waiting', why: 'snoozed', until: clock.snoozedUntil };
  }
  return finding;
}
