import { storage } from 'wxt/utils/storage';
import type { ServerId } from '@/lib/model/views';
import { updateItem } from '@/lib/platform/lock';
import type { ActorState, Actors } from '@/lib/supervisor/state';
import type { StoredSessions } from '@/lib/watch/sessions';

export type BusyServer = StoredSessions & { id: ServerId };
export type BusyServers = Record<string, BusyServer>;

interface DecisionsV1 {
  runId?: string;
  snoozedUntil?: number;
  isSpared?: boolean;
  acceptedLoop?: string;
}

interface ServerV1 extends Omit<BusyServer, 'sessions'> {
  /** By running actor. A session with none asked the user, or had ended early. */
  sessions: Record<string, Record<string, DecisionsV1 | ActorState>>;
  /** By session, actor and early end, when that stopped being news. */
  closedEnds?: Record<string, number>;
}

function actorFromV1(stored: DecisionsV1 | ActorState): ActorState {
  // A page and the worker may both migrate, so the second finds the work done.
  if ('intent' in stored) return stored;
  const { runId: id, isSpared, snoozedUntil: until, acceptedLoop: loopId } = stored;
  const wish = isSpared ? 'leave-alone' : undefined;
  const keepWaiting = until === undefined ? undefined : { until, loopId };
  return {
    run: { phase: 'running', number: 1, id, since: 0, origin: 'unknown', wish, keepWaiting },
    intent: { attempts: [] },
  };
}

function serverFromV1({ closedEnds = {}, ...server }: ServerV1): BusyServer {
  const sessions: Record<string, Actors> = {};
  for (const [id, actors] of Object.entries(server.sessions)) {
    const entries = Object.entries(actors).map(([actorId, it]) => [actorId, actorFromV1(it)]);
    const unread: ActorState = {
      intent: { attempts: [] },
      trouble: { state: 'needs-you', since: 0 },
    };
    sessions[id] = entries.length > 0 ? Object.fromEntries(entries) : { [id]: unread };
  }
  for (const [key, at] of Object.entries(closedEnds).sort(([, a], [, b]) => a - b)) {
    const [sessionId = '', actorId = '', ...id] = key.split(' ');
    const actor = sessions[sessionId]?.[actorId];
    const intent = { attempts: [], closedEnd: { id: id.join(' '), at } };
    sessions[sessionId] = { ...sessions[sessionId], [actorId]: { ...actor, intent } };
  }
  return { ...server, sessions };
}

/** By key. Never a private window's. */
export const busyServers = storage.defineItem<BusyServers>('local:busyServers', {
  version: 2,
  fallback: {},
  migrations: {
    2: (servers: Record<string, ServerV1>) =>
      Object.fromEntries(Object.entries(servers).map(([key, it]) => [key, serverFromV1(it)])),
  },
});

export const setBusyServer = (key: string, server: BusyServer | undefined) =>
  updateItem(busyServers, ({ [key]: _before, ...others }) =>
    server ? { ...others, [key]: server } : others,
  );
