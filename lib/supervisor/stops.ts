import { hadBegunBy } from '@/lib/model/snapshot';
import { second } from '@/lib/model/time';
import type { Reading } from './runs';
import {
  type ActorState,
  type AppStop,
  type RunningRun,
  type Stop,
  withIntent,
  withWish,
} from './state';

// The app's own Stop: which run it was for, and whether it was ignored.

/** A server's clock may be off by this much without that being noticed. */
const clockErrorMs = 2 * second;
/** One that is known to be off is corrected by the `Date` header, which has whole seconds. */
const dateErrorMs = second;

/** A second press changes nothing: the first is already being waited for. */
export function withAppStop(run: RunningRun, { at, ...check }: AppStop, fault?: Stop['fault']) {
  const earlier = run.stop;
  const stop: Stop = {
    ...earlier,
    by: 'app',
    at,
    fault: fault ?? earlier?.fault,
    check: earlier?.check ?? check,
  };
  return withWish({ ...run, stop }, 'stop');
}

/** The run that was known at the time has the Stop already. This is for one that was not known. */
export function applyAppStop(before: ActorState, state: ActorState, reading: Reading): ActorState {
  const { run, intent } = state;
  const { actor, read } = reading;
  const { appStop } = intent;
  if (!appStop || !run) return state;
  const isResolved = read !== undefined && read.startedAt >= appStop.at;
  const next = withIntent(state, { appStop: isResolved ? undefined : appStop });
  if (run.phase !== 'running') return { ...next, run: withWish(run, 'stop') };
  if (run.stop?.check) return next;

  // A Stop is held against no later run, such as that of a queued prompt.
  const startedAt = actor.startedAt ?? Number.POSITIVE_INFINITY;
  const followsStopped = before.run?.stop?.at === appStop.at && before.run.number !== run.number;
  const wasUnderWay =
    startedAt <= appStop.at - clockErrorMs ||
    (!followsStopped && (run.id === undefined || hadBegunBy(actor, appStop.at - dateErrorMs)));
  if (wasUnderWay) return { ...next, run: withAppStop(run, appStop) };
  const mayHaveBeen = startedAt <= appStop.at || (!followsStopped && hadBegunBy(actor, appStop.at));
  return mayHaveBeen ? { ...next, run: withWish(run, 'stop') } : next;
}

/** Only an inspection that began after the grace can show that a Stop was ignored. */
export function checkStop(run: RunningRun, { actor, read }: Reading): RunningRun {
  const { stop } = run;
  if (!stop?.check) return run;
  const { arrivedAt } = stop.check;
  const longer = actor.calls.map(({ stopGraceMs = 0 }) => arrivedAt + stopGraceMs);
  const dueAt = Math.max(stop.check.dueAt, ...longer);
  // With neither an id nor a look at it, what runs may be the next run.
  const isSurelySame = actor.runId !== undefined || (actor.progress.observedAt ?? dueAt) >= dueAt;
  const isLate = read?.isInspection && read.startedAt >= dueAt;
  const wasIgnored = stop.wasIgnored || (isLate && isSurelySame);
  return { ...run, stop: { ...stop, check: { arrivedAt, dueAt }, wasIgnored } };
}
