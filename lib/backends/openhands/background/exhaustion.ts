import { hasCause, ServerError } from '@/lib/model/failure';
import { msg } from '@/lib/model/message';
import {
  type Actor,
  idleSession,
  type Json,
  type Session,
  unreadableSession,
} from '@/lib/model/snapshot';
import { delay, minute, second } from '@/lib/model/time';
import type { Host } from '@/lib/watch/backend';
import { type Client, pathOf } from './client';

/** After a read has timed out, the cheapest one is given this long to show that it was just slow. */
const probeMs = 1.5 * second;

const exhausted = new ServerError({ cause: 'no-answer', text: msg('openhands_exhausted') });
const callIds = (session?: Session) => session?.actors[0].calls.map(({ id }) => id).join();

/**
 * Each page load during a tool call parks one of the server's few threads. Once they are used up,
 * reads hang and `/health` still answers. Then one read is left waiting, and no other is sent.
 */
export class Exhaustion {
  since?: number;
  /** Those that were last seen in a call. Only they can have used up the threads. */
  readonly inCalls: Map<string, Session>;
  private probe?: Promise<boolean>;

  constructor(
    private readonly client: Client,
    private readonly host: Host,
  ) {
    const saved = (host.savedState ?? []) as unknown as Session[];
    this.inCalls = new Map(saved.map((session) => [session.id, session]));
  }

  /** They are saved, since a new worker could not read them. */
  note(id: string, session?: Session) {
    const before = callIds(this.inCalls.get(id));
    if (session && callIds(session) && !session.actors[0].question) this.inCalls.set(id, session);
    else this.inCalls.delete(id);
    if (callIds(this.inCalls.get(id)) === before) return;
    void this.host.saveState([...this.inCalls.values()] as unknown as Json);
  }

  /** With no call on record, the cause is most likely a run whose page is being loaded. */
  sessionOf(id: string, isShown: boolean, last?: Session): Session {
    const isSuspect = isShown && this.inCalls.size === 0 && last?.actors[0].phase !== 'idle';
    const session = isSuspect ? (last ?? idleSession(id, pathOf(id))) : this.inCalls.get(id);
    if (!session) return unreadableSession(id, pathOf(id), exhausted);
    const text = msg(isSuspect ? 'openhands_exhausted_maybe_here' : 'openhands_exhausted_here');
    const actor: Actor = {
      ...session.actors[0],
      phase: 'running',
      isBlocking: true,
      // A healthy call holds the lock just as a hung one does.
      doubt: { title: msg('openhands_doubt'), text },
      isOutputUnseen: true,
      work: msg('openhands_unknown_call'),
      progress: { ...session.actors[0].progress, observedAt: this.since },
    };
    return { ...session, actors: [actor] };
  }

  /** Undefined while the threads are used up. */
  async attempt<Result>(read: () => Promise<Result>) {
    if (this.since !== undefined) {
      void this.awaitThread();
      return undefined;
    }
    const startedAt = Date.now();
    try {
      return await read();
    } catch (error) {
      if (!hasCause(error, 'no-answer')) throw error;
      const isFree = this.awaitThread();
      await this.client.health();
      if (await Promise.race([isFree, delay(this.host.http.withLatency(probeMs))])) throw error;
      this.since ??= startedAt;
      return undefined;
    }
  }

  private awaitThread() {
    this.probe ??= this.client
      // Not as a safe request, whose time would be taken for the link's.
      .list('running', { deadlineMs: 10 * minute, isSafe: false })
      .then(
        () => true,
        (error) => !hasCause(error, 'no-answer'),
      )
      .then((isFree) => {
        this.probe = undefined;
        if (isFree && this.since !== undefined) this.host.pollSoon();
        if (isFree) this.since = undefined;
        return isFree;
      });
    return this.probe;
  }
}
