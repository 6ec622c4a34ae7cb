import { isAtRest, worstFirst } from '@/lib/model/states';
import type { ServerView, SessionProps } from '@/lib/model/views';

export interface Row extends SessionProps {
  /** The server no longer reports it, so its state isn't known. It only keeps its place. */
  isGone?: boolean;
}

export const keyOfRow = ({ server, session }: Row) => `${server.key} ${session.id}`;

/** An offline session counts by its last good reading, unless it alone can't be read. */
const isActive = ({ server, session }: Row) =>
  Boolean(session.journal || session.failedRun || (session.failure && !server.failure)) ||
  Boolean(
    session.keptStopped || session.restart || session.continueOffer || session.receipt?.leftovers,
  ) ||
  session.actors.some(({ diagnosis }) => !isAtRest(diagnosis.state));

/** What becomes of a row that is shown, given what the server now says of its session. */
function updateRow(before: Row, now: Row | undefined, isHeld: boolean): Row | undefined {
  if (now && (isActive(now) || now.session.receipt)) return now;
  // One that was stopped stays, to show its receipt.
  if (!now && before.session.receipt && !isActive(before)) return before;
  const wasDismissed = now ? before.session.failedRun : before.session.state === 'offline';
  if (!isHeld || wasDismissed) return undefined;
  return now ?? { ...before, isGone: true };
}

const sorted = (rows: Row[]) => rows.toSorted((a, b) => worstFirst(a.session, b.session));

/** The active sessions, worst first. While held, rows keep their places, and new ones come last. */
export function nextRows(before: Row[], servers: ServerView[], isHeld: boolean) {
  const current = servers.flatMap((server) =>
    server.sessions.map((session) => ({ server, session })),
  );
  const byKey = new Map(current.map((row) => [keyOfRow(row), row]));
  const shown = new Set(before.map(keyOfRow));
  const kept = before.flatMap((row) => updateRow(row, byKey.get(keyOfRow(row)), isHeld) ?? []);
  const added = current.filter((row) => isActive(row) && !shown.has(keyOfRow(row)));
  return isHeld ? [...kept, ...sorted(added)] : sorted([...kept, ...added]);
}

/** False while a server that was busy can't be read, or one is not understood: something may run. */
export const isAllQuiet = (rows: Row[], servers: ServerView[]) =>
  rows.length === 0 &&
  !servers.some(({ wasBusy, failure }) => wasBusy || failure?.cause === 'not-understood');
