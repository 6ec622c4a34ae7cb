import { isAtRest, worstFirst } from '@/lib/model/states';
import type { ServerView, SessionProps } from '@/lib/model/views';

export const keyOfRow = ({ server, session }: SessionProps) => `${server.key} ${session.id}`;

const isActive = ({ session }: SessionProps) =>
  session.journal !== undefined ||
  session.actors.some(({ diagnosis }) => !isAtRest(diagnosis.state));

/** The active sessions, worst first. One that is stopped from here stays, to show its receipt. */
export function nextRows(before: SessionProps[], servers: ServerView[]) {
  const rows = new Map<string, SessionProps>();
  const shown = new Set(before.map(keyOfRow));
  for (const row of before) if (row.session.receipt && !isActive(row)) rows.set(keyOfRow(row), row);
  for (const server of servers) {
    for (const session of server.sessions) {
      const row = { server, session };
      const key = keyOfRow(row);
      if (isActive(row) || (session.receipt && shown.has(key))) rows.set(key, row);
    }
  }
  return [...rows.values()].sort((a, b) => worstFirst(a.session, b.session));
}
