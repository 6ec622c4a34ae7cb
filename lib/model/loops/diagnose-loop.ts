import { type Clock, watchedBetween } from '../clock';
import type { DiagnoseOptions, Diagnosis } from '../diagnose';
import { type Actor, withSubagents } from '../snapshot';

/** Undefined unless the actor or a subagent of its loops, and the user has not accepted that. */
export function diagnoseLoop(
  actor: Actor,
  { loop: seen }: Clock,
  { blind, inspectedAt, keepWaiting, thresholdsFor }: DiagnoseOptions,
): Diagnosis | undefined {
  const members = withSubagents(actor);
  const owner = members.find(({ loop }) => loop && loop.id === seen?.id);
  if (!owner?.loop || !seen || seen.id === keepWaiting?.loopId) return undefined;
  const through = members.flatMap(({ calls }) => calls).find(({ child }) => child === owner);
  const call = through && { ...through, child: undefined };
  const { loop } = owner;
  const common = { reason: 'repeating', loop, loopedAt: seen.grewAt, call } as const;

  const { stuckMs } = thresholdsFor(undefined, undefined);
  const hasLasted = (time: number) => watchedBetween(seen.since, time, blind) >= stuckMs;
  const mayProgress = loop.kind === 'polling' || loop.kind === 'stepping';
  // One that has merely paused is left to the rules for silence.
  if (mayProgress || !hasLasted(seen.grewAt)) return { ...common, state: 'slow' };
  if (hasLasted(inspectedAt)) return { ...common, state: 'stuck' };
  return { ...common, state: 'slow', stuckAt: seen.grewAt };
}
