import { Runs } from '../snapshot/runs';
import { lastReply } from '../snapshot/transcript';
import type { ServerEvent } from './events';
import type { Mirror } from './mirror';

/** Notes what an event shows by happening now. Call it once, before the event is applied. */
export function noteSigns(mirror: Mirror, { type, properties }: ServerEvent, now: number) {
  switch (type) {
    case 'session.status': {
      const { sessionID, status } = properties;
      const wasIdle = !mirror.statuses.has(sessionID);
      if (status.type === 'idle' && !wasIdle) mirror.note(sessionID, { endedAt: now });
      if (status.type !== 'idle' && wasIdle) {
        const previousMessageId = lastReply(mirror.tails.get(sessionID) ?? [])?.info.id;
        mirror.note(sessionID, { progressAt: now, previousMessageId });
      }
      break;
    }
    case 'message.part.updated': {
      const { sessionID, messageID } = properties.part;
      const reply = lastReply(mirror.tails.get(sessionID) ?? []);
      // The parts of a prompt that is queued behind a hung call are not progress.
      if (reply?.info.id === messageID) {
        mirror.note(sessionID, { progressAt: now, previousMessageId: undefined });
      }
      break;
    }
    case 'permission.asked': {
      const { sessionID } = properties;
      const isFirst = new Runs(mirror).pendingRequests(sessionID).length === 0;
      if (isFirst) mirror.note(sessionID, { askedAt: now });
      break;
    }
    case 'message.part.delta':
    case 'permission.replied':
    case 'question.replied':
    case 'question.rejected':
      mirror.note(properties.sessionID, { progressAt: now });
      break;
  }
}
