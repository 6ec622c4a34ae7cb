import { RequestCache } from '@/lib/backends/kit/request-cache';
import { localTimeOf } from '@/lib/backends/kit/times';
import { Trackers } from '@/lib/backends/kit/trackers';
import type { Client } from '../client';
import type { Status, UserRequest } from '../schema';
import { Directory } from './directory';
import type { ServerEvent } from './events';
import type { RunIds } from './run-ids';
import { Tracker } from './tracker';

/** A copy of what matters on the server: filled by requests, kept current by events. */
export class Cache {
  readonly requests = new RequestCache<ServerEvent>((event) => this.apply(event));
  readonly sessions: Trackers<Tracker> = new Trackers((id) => new Tracker(id, this));
  readonly directories: Trackers<Directory> = new Trackers((path) => new Directory(path, this));
  /** Only of sessions that aren't idle. */
  readonly statuses = new Map<string, Status & { directory: string }>();
  readonly userRequests = new Map<string, UserRequest & { directory: string }>();
  /** When a directory's statuses last arrived, which shows that the server is up. */
  statusesReadAt = 0;

  constructor(
    readonly client: Client,
    readonly runIds: RunIds,
    readonly local = localTimeOf(client.http),
  ) {}

  /** The sessions that aren't idle. */
  get busy() {
    return [...this.statuses.keys()].map((id) => this.sessions.of(id));
  }

  setStatus(id: string, status: Status, directory: string) {
    if (status.type === 'idle') this.statuses.delete(id);
    else this.statuses.set(id, { ...status, directory });
  }

  onEvent(event: ServerEvent) {
    const session = event.sessionId === undefined ? undefined : this.sessions.of(event.sessionId);
    if (session) this.observe(session, event);
    if (event.type === 'server.connected') {
      for (const known of this.sessions.values()) known.isFollowed = false;
    }
    this.requests.onEvent(event);
  }

  /** Notes what an event shows by happening now. It is called once, before the event is applied. */
  private observe(session: Tracker, { type, properties }: ServerEvent) {
    const now = Date.now();
    const lastReplyId = session.transcript.lastReply?.info.id;
    if (type === 'session.created') session.isFollowed = true;
    else if (type === 'session.status') {
      const isIdle = properties.status.type === 'idle';
      if (isIdle && session.status) session.endedAt = now;
      if (!isIdle && !session.status) {
        Object.assign(session, { progressAt: now, previousMessageId: lastReplyId });
      }
    } else if (type === 'message.part.updated') {
      // The parts of a prompt that is queued behind a hung call are not progress.
      if (properties.part.messageID !== lastReplyId) return;
      Object.assign(session, { progressAt: now, previousMessageId: undefined });
    } else if (type === 'message.part.delta') {
      session.transcript.reader.addText(properties.messageID ?? '', properties.delta ?? '');
      session.progressAt = now;
    } else if (type === 'message.removed' || type === 'message.part.removed') {
      session.resources.tail.expire();
      if (!session.status) session.forgetTurns();
    } else if (type === 'permission.asked') {
      if (session.pendingRequests.length === 0) session.askedAt = now;
    } else if (/\.(replied|rejected)$/.test(type)) session.progressAt = now;
  }

  /** Harmless to repeat, so events can be played again over a response that they overtook. */
  private apply({ type, properties, directory, sessionId }: ServerEvent) {
    if (sessionId === undefined) return;
    const session = this.sessions.of(sessionId);
    switch (type) {
      case 'session.created':
      case 'session.updated':
        session.info = properties.info;
        break;
      case 'session.deleted':
        session.info = undefined;
        this.statuses.delete(sessionId);
        session.forgetTurns();
        break;
      case 'session.status':
        this.setStatus(sessionId, properties.status, directory);
        session.readTurns();
        break;
      case 'message.updated':
        if (!session.isFollowed) break;
        session.transcript.putMessage(properties.info);
        // A run can make more steps between two snapshots than the transcript keeps.
        session.readTurns();
        break;
      case 'message.part.updated':
        session.transcript.putPart(properties.part);
        break;
      case 'permission.asked':
      case 'question.asked':
        this.userRequests.set(properties.id, { ...properties, directory });
        break;
      case 'permission.replied':
      case 'question.replied':
      case 'question.rejected':
        this.userRequests.delete(properties.requestID);
        break;
    }
  }
}
