import { type TaskTotals, usedOf } from '@/lib/model/budget';
import { type Actor, type Call, withSubagents } from '@/lib/model/snapshot';
import { addTotals, figures, type Totals } from '@/lib/model/totals';
import type { Reading } from './runs';
import { type ActorState, beginsTask, type Run, type Task } from './state';

// Adds up what a task has used. Where it must guess, it counts too little, never too much.

/** Applies `pick` to each figure that `totals` has. */
const mapFigures = (totals: Totals, pick: (own: number, other: number) => number, other?: Totals) =>
  Object.fromEntries(
    figures.flatMap((it) =>
      totals[it] === undefined ? [] : [[it, pick(totals[it], other?.[it] ?? 0)]],
    ),
  ) as Totals;

function countOf({ earlier, base, latest = {} }: Task) {
  const own = mapFigures(latest, (all, before) => Math.max(0, all - before), base);
  return addTotals(earlier, { ...own, isPartial: latest.isPartial || base?.isPartial });
}

export function totalsOf(task: Task): TaskTotals {
  const { startedAt, pausedAt, isLate } = task;
  return { ...addTotals(countOf(task), { isPartial: isLate }), startedAt, pausedAt };
}

const sessionsPart = ({ tokens, cost }: Totals) => ({ tokens, cost });

const startOf = ({ totals, startedAt }: Actor) => totals?.startedAt ?? startedAt;

function beginRun({ task }: ActorState, run: Run, reading: Reading): Task {
  const { actor, seenAt, now } = reading;
  const before = reading.hasLongGap ? undefined : reading.before;
  // Some apps resume a run under its old id, with its old start and its old figures.
  const isResumed = run.id !== undefined && run.id === task?.runId;
  const sessionBefore = before?.totals?.isOfSession ? sessionsPart(before.totals) : undefined;
  const own = { run: run.number, base: isResumed ? task.latest : sessionBefore };
  if (task && !beginsTask(run)) {
    return { ...task, ...own, earlier: countOf(task), latest: undefined };
  }
  const toldAt = isResumed ? undefined : startOf(actor);
  // It was not yet running at the last reading, whatever the app says.
  const startedAt = Math.min(now, Math.max(toldAt ?? now, before ? seenAt : 0));
  return { ...own, startedAt, isLate: !before && !isResumed && toldAt === undefined };
}

function count(task: Task, { totals }: Actor): Task {
  if (!totals) return task;
  const { latest } = task;
  // After a restart, a backend may have read less of a run than it had before.
  const known = totals.isPartial ? { ...latest, ...mapFigures(totals, Math.max, latest) } : {};
  const unknownShare = {
    ...sessionsPart(totals),
    isPartial: Boolean(totals.tokens || totals.cost),
  };
  return {
    ...task,
    base: task.base ?? (totals.isOfSession ? unknownShare : undefined),
    latest: { ...mapFigures(totals, (it) => it), ...known, isPartial: totals.isPartial },
  };
}

/** Nothing of it can go on until the user answers. */
function waitsForUser({ question, calls }: Actor): boolean {
  const waits = ({ child }: Call) =>
    child?.phase === 'running' ? waitsForUser(child) : question !== undefined;
  return calls.length > 0 ? calls.every(waits) : question !== undefined;
}

/** Since when it has done nothing, as it is at rest or waits for the user. */
function pausedSince({ actor, now }: Reading, run: Run) {
  if (run.phase === 'ended') return Math.min(run.at, actor.earlyEnd?.at ?? now);
  if (!waitsForUser(actor)) return undefined;
  const asking = withSubagents(actor).find(({ question }) => question);
  return asking?.question?.askedAt ?? asking?.progress.at ?? now;
}

function moveClock(task: Task, pausedAt: number | undefined, now: number): Task {
  if (pausedAt !== undefined) return { ...task, pausedAt: task.pausedAt ?? pausedAt };
  const pausedMs = now - Math.max(task.startedAt, task.pausedAt ?? now);
  return { ...task, startedAt: task.startedAt + pausedMs, pausedAt: undefined };
}

/** Moves an actor's task on to a good snapshot. `run` is what that snapshot has shown. */
export function followTask(before: ActorState, run: Run | undefined, reading: Reading) {
  const { actor, hasLongGap, seenAt, now } = reading;
  // Until a Continue's run shows, the figures are still those of the run before.
  if (!run || run.phase === 'expected') return before.task;
  const known = before.task?.run === run.number ? before.task : undefined;
  let task: Task = { ...count(known ?? beginRun(before, run, reading), actor), runId: run.id };
  const startedAt = startOf(actor);
  if (task.isLate && beginsTask(run) && startedAt !== undefined)
    task = { ...task, startedAt, isLate: false };

  // A server on a sleeping computer sleeps too. One step may have ended on waking.
  const hasWorked = (task.latest?.steps ?? 0) > (known?.latest?.steps ?? 0) + 1;
  if (known && reading.before && hasLongGap && !hasWorked) task = moveClock(task, seenAt, now);
  task = moveClock(task, pausedSince(reading, run), now);
  const isAsking = run.phase === 'running' && task.pausedAt !== undefined;
  return isAsking ? { ...task, usedAtQuestion: usedOf(totalsOf(task), now) } : task;
}
