import { type Clock, watchedBetween } from '../clock';
import type { DiagnoseOptions, Diagnosis } from '../diagnose';
import { type Actor, type Loop, withSubagents } from '../snapshot';
import { minute, second } from '../time';

/** A spin leaves no doubt, and each round costs a request. */
const longestSpinMs = 30 * second;
const stuckRuns = 4;
/** After this long at rest, no further run is coming. */
const restMs = minute;
/** A call that lasts longer may be the one that works. */
const longCallMs = 10 * second;
/** A prompt's time in the page and on the server may differ by this much. */
const promptLagMs = 3 * second;

const reasons = {
  text: 'repeating',
  calls: 'repeating',
  polling: 'repeating',
  stepping: 'repeating',
  counting: 'repeating',
  failing: 'failing',
  replies: 'spinning',
  compactions: 'spinning',
  runs: 'spinning',
} as const satisfies Record<Loop['kind'], Diagnosis['reason']>;

/** Their results don't show whether they get anywhere. */
const neverStuck: Loop['kind'][] = ['polling', 'stepping', 'counting'];

export const isSpin = (kind?: Loop['kind']) => kind !== undefined && reasons[kind] === 'spinning';

const hasLongCall = ({ calls }: Actor, now: number) =>
  calls.some(({ startedAt }) => now - startedAt > longCallMs);

/** For an actor, running or at rest, whose runs keep beginning by themselves and bring nothing. */
export function diagnoseRuns(actor: Actor, options: DiagnoseOptions): Diagnosis | undefined {
  const { loop, phase } = actor;
  const { now, runsCountFrom = Number.NEGATIVE_INFINITY } = options;
  if (!loop?.span || loop.span.from - promptLagMs <= runsCountFrom) return undefined;
  if (phase === 'running' ? hasLongCall(actor, now) : now - loop.span.to > restMs) return undefined;
  return { state: loop.rounds < stuckRuns ? 'slow' : 'stuck', reason: 'spinning', loop };
}

/** Undefined unless the actor or a subagent of its loops, and the user has not accepted that. */
export function diagnoseLoop(
  actor: Actor,
  { loop: seen }: Clock,
  { now, blind, inspectedAt, keepWaiting, thresholdsFor }: DiagnoseOptions,
): Diagnosis | undefined {
  const members = withSubagents(actor);
  const owner = members.find(({ loop }) => loop && loop.id === seen?.id);
  if (!owner?.loop || !seen || seen.id === keepWaiting?.loopId) return undefined;
  const { loop } = owner;
  const reason = reasons[loop.kind];
  if (reason !== 'repeating' && hasLongCall(owner, now)) return undefined;
  const through = members.flatMap(({ calls }) => calls).find(({ child }) => child === owner);
  const call = through && { ...through, child: undefined };
  const common = { reason, loop, loopedAt: seen.grewAt, call };

  const { stuckMs } = thresholdsFor(undefined, undefined);
  const limitMs = isSpin(loop.kind) ? Math.min(stuckMs, longestSpinMs) : stuckMs;
  const hasLasted = (time: number) => watchedBetween(seen.since, time, blind) >= limitMs;
  // One that has merely paused is left to the rules for silence.
  if (neverStuck.includes(loop.kind) || !hasLasted(seen.grewAt))
    return { ...common, state: 'slow' };
  if (hasLasted(inspectedAt)) return { ...common, state: 'stuck' };
  return { ...common, state: 'slow', stuckAt: seen.grewAt };
}
