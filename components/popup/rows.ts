import { isAtRest, worstFirst } from '@/lib/model/states';
import { isCounted, type ServerView, type SessionProps, type SessionView } from '@/lib/model/views';
import type { FinishedRun } from '@/lib/storage/finished';

export const groups = ['needs-you', 'finished', 'running'] as const;

export type Group = (typeof groups)[number];

/** One session. It has `live` or `finished`. */
export interface Row {
  key: string;
  group: Group;
  live?: SessionProps;
  finished?: FinishedRun;
  /** The server no longer reports it, so its state isn't known. It only keeps its place. */
  isGone?: boolean;
}

/** Something of it is up to the user, though it may be no alarm. */
function awaitsUser({ server, session }: SessionProps) {
  const { state, failure, restart, continueOffer, receipt } = session;
  if (state === 'waiting' || state === 'stopping') return false;
  // An offline session counts by its last good reading, unless it alone can't be read.
  if (failure) return !server.failure || isActive(session);
  const isLeft = state === 'interrupted' || state === 'never-started';
  const wasAutoStopped =
    receipt?.policy && receipt.request.action === 'stop' && isAtRest(state) && !session.keptStopped;
  return Boolean(
    isLeft || wasAutoStopped || restart || continueOffer || receipt?.leftovers || receipt?.consent,
  );
}

const isActive = ({ journal, keptStopped, failedRun, actors }: SessionView) =>
  Boolean(journal || keptStopped || failedRun) ||
  actors.some(({ diagnosis }) => !isAtRest(diagnosis.state));

function groupOf(live: SessionProps): Group | undefined {
  if (isCounted(live.session) || awaitsUser(live)) return 'needs-you';
  return isActive(live.session) ? 'running' : undefined;
}

function order(a: Row, b: Row) {
  const first = (test: (row: Row) => unknown) =>
    Number(Boolean(test(b))) - Number(Boolean(test(a)));
  return (
    groups.indexOf(a.group) - groups.indexOf(b.group) ||
    first(({ live }) => live && isCounted(live.session)) ||
    first(({ finished }) => finished?.isQuestion) ||
    (a.live && b.live
      ? worstFirst(a.live.session, b.live.session)
      : (b.finished?.at ?? 0) - (a.finished?.at ?? 0))
  );
}

/** What becomes of a row whose session no longer calls for one. `live` is what the server still says. */
function leftOf(before: Row, live: SessionProps | undefined, isHeld: boolean): Row | undefined {
  if (!before.live) return undefined;
  const { session } = before.live;
  // One that was stopped stays, to show its receipt.
  if (live?.session.receipt) return { ...before, live };
  if (!live && session.receipt && !groupOf(before.live)) return before;
  const wasDismissed = live
    ? session.failedRun || session.continueOffer
    : session.state === 'offline';
  if (!isHeld || wasDismissed) return undefined;
  return live ? { ...before, live } : { ...before, isGone: true };
}

/** The rows in their groups. While held, rows keep their places, and new ones come last. */
export function nextRows(
  before: Row[],
  servers: ServerView[],
  runs: FinishedRun[],
  isHeld: boolean,
) {
  const sessions = new Map(
    servers.flatMap((server) =>
      server.sessions.map((session) => [`${server.key} ${session.id}`, { server, session }]),
    ),
  );
  const current = new Map<string, Row>();
  for (const finished of runs) {
    const key = `${finished.server.key} ${finished.sessionId}`;
    current.set(key, { key, group: 'finished', finished });
  }
  for (const [key, live] of sessions) {
    const group = groupOf(live);
    if (group) current.set(key, { key, group, live });
  }
  const kept = before.flatMap((row) => {
    const now = current.get(row.key);
    current.delete(row.key);
    if (now) return isHeld ? { ...now, group: row.group } : now;
    return leftOf(row, sessions.get(row.key), isHeld) ?? [];
  });
  const added = [...current.values()].sort(order);
  return isHeld ? [...kept, ...added] : [...kept, ...added].sort(order);
}

/** The figures of the line on top. They go by how things stand, even while rows keep their places. */
export function tallyOf(rows: Row[]) {
  const count = (test: (row: Row) => unknown) =>
    rows.filter((row) => !row.isGone && test(row)).length;
  const inGroup = (group: Group) =>
    count(({ live }) => (live ? groupOf(live) : 'finished') === group);
  const totals = rows.flatMap(
    ({ live, finished }) => live?.session.actors.map((it) => it.taskTotals) ?? finished?.totals,
  );
  return {
    finished: inGroup('finished'),
    needsYou: inGroup('needs-you'),
    running: inGroup('running'),
    // A rescue is one only if the run has gone on.
    rescued: count(
      ({ live, finished }) =>
        (!live || (groupOf(live) === 'running' && live.session.state !== 'waiting')) &&
        (live?.session ?? finished)?.deeds.some(({ action }) => action !== 'stop'),
    ),
    cost: totals.reduce((sum, it) => sum + (it?.cost ?? 0), 0),
    isPartial: totals.some((it) => it?.isPartial),
  };
}

/** False while a server that was busy can't be read, or one is not understood: something may run. */
export const isAllQuiet = (rows: Row[], servers: ServerView[]) =>
  rows.length === 0 &&
  !servers.some(({ wasBusy, failure }) => wasBusy || failure?.cause === 'not-understood');
