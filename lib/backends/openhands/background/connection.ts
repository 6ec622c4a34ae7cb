import { hasCause, ignoreNotFound, ServerError } from '@/lib/model/failure';
import { msg } from '@/lib/model/message';
import {
  type Actor,
  idleSession,
  type Json,
  type Session,
  unreadableSession,
} from '@/lib/model/snapshot';
import { minute, second } from '@/lib/model/time';
import type { Connection, Host, Prompt, StopRequests } from '@/lib/watch/backend';
import { Client, type Conversation, pathOf } from './client';
import { Exhaustion } from './exhaustion';
import { stopPlan } from './stop';
import { isActive, Tracker } from './tracker';

/** A poll that comes sooner than the regular one was asked for, so something has happened. */
const earlyPollMs = 5 * second;

// The page sends its prompts over its socket, where they can't be seen.
const stopRequests: StopRequests = {
  // An interrupt takes up to 0.8 s. The rest is for a busy machine.
  graceMs: 3 * second,
  match({ method, url }) {
    const sessionId = url.pathname.split('/')[3];
    return method === 'POST' && sessionId ? { sessionId } : undefined;
  },
};

const exhausted = () => new ServerError({ cause: 'no-answer', text: msg('openhands_exhausted') });
const callIds = (sessions: Session[]) =>
  String(sessions.flatMap(({ actors }) => actors[0].calls.map(({ id }) => id)));

export class OpenHandsConnection implements Connection {
  private readonly client: Client;
  private readonly exhaustion: Exhaustion;
  private readonly trackers = new Map<string, Tracker>();
  /** Those that were last seen in a call. Only they can have used up the server's threads. */
  private inCalls: Session[];
  private polledAt = 0;
  private fullPollAt = 0;

  readonly stopRequests = stopRequests;
  readonly plans: Connection['plans'] = { stop: (context) => stopPlan(context, this.client) };

  constructor(private readonly host: Host) {
    this.client = new Client(host.http);
    this.exhaustion = new Exhaustion(this.client, host);
    this.inCalls = (host.savedState ?? []) as unknown as Session[];
  }

  async poll(wanted: string[], shown: string[]) {
    const sessions = await this.exhaustion.attempt(() => this.readAll(wanted));
    if (sessions) return sessions;
    await this.client.health();
    const ids = new Set([...wanted, ...this.inCalls.map(({ id }) => id)]);
    return [...ids].map((id) => this.whileExhausted(id, shown.includes(id)));
  }

  async read(id: string) {
    const session = await this.exhaustion.attempt(() => this.readOne(id));
    return session ?? this.whileExhausted(id, true);
  }

  async inspect(id: string) {
    const session = await this.read(id);
    const tracker = this.trackers.get(id);
    if (!tracker?.isWithModel || this.exhaustion.since !== undefined) return session;
    await tracker.stream.confirmSilence();
    return this.read(id);
  }

  prompt({ sessionId, text }: Prompt, signal: AbortSignal) {
    return this.client.prompt(sessionId, text, signal);
  }

  version() {
    return this.client.version();
  }

  /** One request at a time, as each takes one of the server's threads. */
  private async readAll(wanted: string[]) {
    const now = Date.now();
    const isFull = now - this.polledAt < earlyPollMs || now - this.fullPollAt > minute;
    const listed = await this.client.list('running');
    if (isFull) listed.push(...(await this.client.list('waiting_for_confirmation')));

    const ids = new Set([...listed.map(({ id }) => id), ...wanted]);
    const sessions: Session[] = [];
    for (const id of ids) {
      const known = this.trackers.get(id)?.info;
      const isAtRest = !isFull && known && !isActive(known);
      const info = listed.find((it) => it.id === id) ?? (isAtRest ? known : undefined);
      const session = await this.readOne(id, info).catch((error) => {
        if (hasCause(error, 'no-answer', 'unreachable', 'signed-out')) throw error;
        return unreadableSession(id, pathOf(id), error);
      });
      sessions.push(session);
    }
    for (const id of this.trackers.keys()) if (!ids.has(id)) this.forget(id);
    this.polledAt = Date.now();
    if (isFull) this.fullPollAt = now;
    return sessions;
  }

  private async readOne(id: string, listed?: Conversation): Promise<Session> {
    const info = listed ?? (await this.client.conversation(id).catch(ignoreNotFound));
    if (!info) {
      this.forget(id);
      return idleSession(id, pathOf(id));
    }
    const tracker = this.trackers.get(id) ?? this.track(info);
    // A socket may be opened only on fresh events.
    const isFresh = !listed || (tracker.isWithModel && tracker.stream.liveSince === undefined);
    // An approval shows in the events alone.
    const mayBeApproved = info.execution_status === 'waiting_for_confirmation';
    if (isFresh || mayBeApproved || tracker.needsEvents(info)) await tracker.readEvents(info);
    const session = tracker.snapshot();
    this.noteCalls(id, session);
    return this.withQueued(session);
  }

  /** A prompt that is sent during a call waits for the conversation's lock, and only its page knows. */
  private withQueued(session: Session): Session {
    const [actor] = session.actors;
    const isLocked = actor.isBlocking || (actor.calls.length > 0 && !actor.question);
    const isQueued = this.host
      .tabs()
      .some((tab) => tab.sessionId === session.id && tab.facts?.isSending);
    if (!isLocked || !isQueued) return session;
    const stopWarning = { text: msg('openhands_prompt_queued') };
    return { ...session, actors: [{ ...actor, stopWarning }] };
  }

  private track(info: Conversation) {
    const tracker = new Tracker(info, this.client, this.host.http, (kind) => {
      if (this.exhaustion.since !== undefined) return;
      this.host.update(async () => {
        const all = [...this.trackers.values()].filter((it) => isActive(it.info));
        const sessions = [];
        for (const it of all) {
          const isOutdated = it.needsEvents(it.info);
          sessions.push(isOutdated ? await this.read(it.info.id) : this.withQueued(it.snapshot()));
        }
        return sessions;
      }, kind);
    });
    this.trackers.set(info.id, tracker);
    return tracker;
  }

  private forget(id: string) {
    this.trackers.get(id)?.stream.close();
    this.trackers.delete(id);
    this.noteCalls(id);
  }

  /** Saved, since a new worker could not read them. */
  private noteCalls(id: string, session?: Session) {
    const before = callIds(this.inCalls);
    const [actor] = session?.actors ?? [];
    const isInCall = session && actor?.calls.length && !actor.question;
    const all = [...this.inCalls.filter((it) => it.id !== id), ...(isInCall ? [session] : [])];
    this.inCalls = all.sort((a, b) => a.id.localeCompare(b.id));
    if (callIds(all) !== before) void this.host.saveState(all as unknown as Json);
  }

  /** With no call on record, the cause is most likely a run whose page is being loaded. */
  private whileExhausted(id: string, isShown: boolean): Session {
    const tracker = this.trackers.get(id);
    const isSuspect = isShown && this.inCalls.length === 0 && (!tracker || isActive(tracker.info));
    const guess = isSuspect ? (tracker?.snapshot() ?? idleSession(id, pathOf(id))) : undefined;
    const session = this.inCalls.find((it) => it.id === id) ?? guess;
    if (!session) return unreadableSession(id, pathOf(id), exhausted());
    const [last] = session.actors;
    const actor: Actor = {
      ...last,
      phase: 'running',
      isBlocking: true,
      // A healthy call holds the lock just as a hung one does.
      doubt: {
        title: msg('openhands_doubt'),
        text: msg(guess ? 'openhands_exhausted_maybe_here' : 'openhands_exhausted_here'),
      },
      isOutputUnseen: true,
      work: msg('openhands_unknown_call'),
      progress: { ...last.progress, observedAt: this.exhaustion.since },
    };
    return this.withQueued({ ...session, actors: [actor] });
  }
}
