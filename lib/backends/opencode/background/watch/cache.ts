import { LoopDetector } from '@/lib/model/loops/detector';
import { tailLength } from '../client';
import type { McpTools, Message, SessionInfo, Status, UserRequest } from '../schema';
import type { ServerEvent } from './events';

/** What was seen to happen in a session, which the server doesn't record. */
export interface Observations {
  progressAt?: number;
  endedAt?: number;
  /** When it began to wait for a permission. */
  askedAt?: number;
  /** The assistant's last message from before this run, which a restart may have left open. */
  previousMessageId?: string;
}

function upsert<Item>(items: Item[], item: Item, isSame: (other: Item) => boolean) {
  const at = items.findIndex(isSame);
  return at < 0 ? [...items, item] : items.with(at, item);
}

/** A copy of what matters on the server: filled by requests, kept current by events. No I/O. */
export class Cache {
  readonly sessions = new Map<string, SessionInfo>();
  /** The last messages of a session. */
  readonly tails = new Map<string, Message[]>();
  /** Only of sessions that aren't idle. */
  readonly statuses = new Map<string, Status & { directory: string }>();
  readonly requests = new Map<string, UserRequest & { directory: string }>();
  /** The directories whose requests can't be read, and when they last were. */
  readonly unreadRequests = new Map<string, number>();
  readonly mcpTools = new Map<string, McpTools>();
  readonly observations = new Map<string, Observations>();
  private readonly loops = new Map<string, LoopDetector>();

  loopsOf(id: string) {
    const detector = this.loops.get(id) ?? new LoopDetector();
    this.loops.set(id, detector);
    return detector;
  }

  /** The session and those above it, as far as they are known. */
  lineage(id: string) {
    const ids = [id];
    for (const known of ids) {
      const parentId = this.sessions.get(known)?.parentID;
      if (parentId && !ids.includes(parentId)) ids.push(parentId);
    }
    return ids;
  }

  note(id: string, observations: Observations) {
    this.observations.set(id, { ...this.observations.get(id), ...observations });
  }

  /** Returns the sessions that began or ended unseen. */
  setStatuses(directory: string, statuses: Record<string, Status>) {
    const before = [...this.statuses].filter(([, status]) => status.directory === directory);
    const changed = new Set(before.map(([id]) => id));
    for (const id of changed) this.statuses.delete(id);
    for (const [id, status] of Object.entries(statuses)) {
      if (status.type === 'idle') continue;
      this.statuses.set(id, { ...status, directory });
      if (!changed.delete(id)) changed.add(id);
    }
    return [...changed];
  }

  setRequests(directory: string, requests: UserRequest[]) {
    for (const [id, known] of this.requests) {
      if (known.directory === directory) this.requests.delete(id);
    }
    for (const request of requests) this.requests.set(request.id, { ...request, directory });
  }

  /** Harmless to repeat, so events can be played again over a response that they overtook. */
  apply({ type, properties, directory }: ServerEvent) {
    switch (type) {
      case 'session.created':
      case 'session.updated':
        this.sessions.set(properties.info.id, properties.info);
        break;
      case 'session.deleted':
        this.forget(properties.info.id);
        break;
      case 'session.status':
        if (properties.status.type === 'idle') this.statuses.delete(properties.sessionID);
        else this.statuses.set(properties.sessionID, { ...properties.status, directory });
        break;
      case 'message.updated': {
        const { info } = properties;
        const tail = this.tails.get(info.sessionID);
        if (!tail) break;
        const isSame = (message: Message) => message.info.id === info.id;
        const messages = upsert(tail, { info, parts: tail.find(isSame)?.parts ?? [] }, isSame);
        // An old prompt is updated too, whenever its summary is.
        messages.sort((a, b) => a.info.time.created - b.info.time.created);
        this.tails.set(info.sessionID, messages.slice(-tailLength));
        break;
      }
      case 'message.part.updated': {
        const { part } = properties;
        const message = this.tails
          .get(part.sessionID)
          ?.find(({ info }) => info.id === part.messageID);
        if (message) message.parts = upsert(message.parts, part, ({ id }) => id === part.id);
        break;
      }
      case 'permission.asked':
      case 'question.asked':
        this.requests.set(properties.id, { ...properties, directory });
        break;
      case 'permission.replied':
      case 'question.replied':
      case 'question.rejected':
        this.requests.delete(properties.requestID);
        break;
    }
  }

  forget(id: string) {
    const { sessions, tails, statuses, observations, loops } = this;
    for (const map of [sessions, tails, statuses, observations, loops]) map.delete(id);
  }
}
