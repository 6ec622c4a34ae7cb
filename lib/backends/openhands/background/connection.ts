import { stopRoutes } from '@/lib/backends/kit/page-requests';
import { mapFew, readEach } from '@/lib/backends/kit/polling';
import { type Cause, ignoreNotFound } from '@/lib/model/failure';
import { msg } from '@/lib/model/message';
import { missingSession, type Session } from '@/lib/model/snapshot';
import { minute, second } from '@/lib/model/time';
import type { Connection, Host, Prompt } from '@/lib/watch/backend';
import { Client, type Conversation, pathOf } from './client';
import { Exhaustion } from './exhaustion';
import { stopPlan } from './stop';
import { isActive, Tracker } from './tracker';

/** A poll that comes sooner than the regular one was asked for, so something has happened. */
const earlyPollMs = 5 * second;
const outages: Cause[] = ['no-answer', 'unreachable', 'signed-out'];

export class OpenHandsConnection implements Connection {
  private readonly client: Client;
  private readonly exhaustion: Exhaustion;
  private readonly trackers = new Map<string, Tracker>();
  private polledAt = 0;
  private fullPollAt = 0;

  // An interrupt takes up to 0.8 s. The page's prompts go over its socket, and can't be seen.
  readonly stopRequests = stopRoutes({
    graceMs: 3 * second,
    stop: /^POST .+\/([^/]+)\/interrupt$/,
  });
  readonly plans: Connection['plans'] = { stop: (context) => stopPlan(context, this.client) };

  constructor(private readonly host: Host) {
    this.client = new Client(host.http);
    this.exhaustion = new Exhaustion(this.client, host);
  }

  async poll(wanted: string[], shown: string[]) {
    const sessions = await this.exhaustion.attempt(() => this.readAll(wanted, shown));
    if (sessions) return sessions;
    await this.client.health();
    const ids = new Set([...wanted, ...this.exhaustion.inCalls.keys()]);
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
    const message = { role: 'user', content: [{ type: 'text', text }], run: true };
    return this.client.command(sessionId, 'events', message, signal);
  }

  version() {
    return this.client.version();
  }

  /** One request at a time, as each takes one of the server's threads. */
  private async readAll(wanted: string[], shown: string[]) {
    const now = Date.now();
    const isFull = now - this.polledAt < earlyPollMs || now - this.fullPollAt > minute;
    const listed = await this.client.list('running');
    if (isFull) listed.push(...(await this.client.list('waiting_for_confirmation')));

    const ids = new Set([...listed.map(({ id }) => id), ...wanted]);
    const read = async (id: string) => {
      const known = this.trackers.get(id)?.info;
      const info = listed.find((it) => it.id === id);
      if (info || isFull || !known || isActive(known)) return this.readOne(id, info);
      // A run may begin and fail between two polls, and its page's prompt goes unseen.
      return this.readOne(id, shown.includes(id) ? await this.find(id) : known);
    };
    const sessions = await readEach(ids, read, { pathOf, outages });
    for (const id of this.trackers.keys()) if (!ids.has(id)) this.forget(id);
    this.polledAt = Date.now();
    if (isFull) this.fullPollAt = now;
    return sessions;
  }

  private find(id: string) {
    return this.client.conversation(id).catch(ignoreNotFound);
  }

  private async readOne(id: string, listed?: Conversation): Promise<Session> {
    const info = listed ?? (await this.find(id));
    if (!info) {
      this.forget(id);
      return missingSession(id, pathOf(id));
    }
    const tracker = this.trackers.get(id) ?? this.track(info);
    await tracker.read(info, !listed);
    const session = tracker.snapshot();
    this.exhaustion.note(id, session);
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
      if (this.exhaustion.since === undefined) this.host.update(() => this.readActive(), kind);
    });
    this.trackers.set(info.id, tracker);
    return tracker;
  }

  private readActive() {
    const active = [...this.trackers.values()].filter(({ info }) => isActive(info));
    return mapFew(active, 1, async (it) =>
      it.isOutdated ? this.read(it.info.id) : this.withQueued(it.snapshot()),
    );
  }

  private forget(id: string) {
    this.trackers.get(id)?.stream.close();
    this.trackers.delete(id);
    this.exhaustion.note(id);
  }

  private whileExhausted(id: string, isShown: boolean) {
    const suspect = this.trackers.get(id)?.snapshot();
    return this.withQueued(this.exhaustion.sessionOf(id, isShown, suspect));
  }
}
