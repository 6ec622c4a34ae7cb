import { Runs } from '../snapshot/runs';
import { lastReply } from '../snapshot/transcript';
import type { Cache } from './cache';
import type { ServerEvent } from './events';

/** Notes what an event shows by happening now. Call it once, before the event is applied. */
export function observeEvent(cache: Cache, { type, properties }: ServerEvent, now: number) {
  switch (type) {
    case 'session.status': {
      const { sessionID, status } = properties;
      const wasIdle = !cache.statuses.has(sessionID);
      if (status.type === 'idle' && !wasIdle) cache.note(sessionID, { endedAt: now });
      if (status.type !== 'idle' && wasIdle) {
        const previousMessageId = lastReply(cache.tails.get(sessionID) ?? [])?.info.id;
        cache.note(sessionID, { progressAt: now, previousMessageId });
      }
      break;
    }
    case 'message.part.updated': {
      const { sessionID, messageID } = properties.part;
      const reply = lastReply(cache.tails.get(sessionID) ?? []);
      // The parts of a prompt that is queued behind a hung call are not progress.
      if (reply?.info.id === messageID) {
        cache.note(sessionID, { progressAt: now, previousMessageId: undefined });
      }
      break;
    }
    case 'permission.asked': {
      const { sessionID } = properties;
      const isFirst = new Runs(cache).pendingRequests(sessionID).length === 0;
      if (isFirst) cache.note(sessionID, { askedAt: now });
      break;
    }
    case 'message.part.delta': {
      const { sessionID, messageID = '', delta = '' } = properties;
      cache.loopsOf(sessionID).addText(messageID, delta);
      cache.note(sessionID, { progressAt: now });
      break;
    }
    case 'permission.replied':
    case 'question.replied':
    case 'question.rejected':
      cache.note(properties.sessionID, { progressAt: now });
      break;
  }
}
