import type { ActionRequest } from '@/lib/model/action';
import { delay } from '@/lib/model/time';
import type { ServerView, SessionView } from '@/lib/model/views';
import { sendMessage } from './messages';

/** Tries twice, because a worker that is being ended drops what it is sent. */
export const sendWithRetry = (async (...args: Parameters<typeof sendMessage>) => {
  try {
    return await sendMessage(...args);
  } catch {
    await delay(500);
    return sendMessage(...args);
  }
}) as typeof sendMessage;

/** What a view can ask about one session. Each is safe to repeat. */
export function commandsFor(
  { key: server }: Pick<ServerView, 'key'>,
  { id }: Pick<SessionView, 'id'>,
) {
  const ref = { server, sessionId: id };
  return {
    readAhead: () => sendWithRetry('readAhead', ref),
    startAction: (request: ActionRequest) => sendWithRetry('startAction', { server, request }),
    cancelAction: () => sendWithRetry('cancelAction', ref),
    consent: (stepId: string) => sendWithRetry('consent', { ...ref, stepId }),
    keepWaiting: (actorId: string) => sendWithRetry('keepWaiting', { ...ref, actorId }),
    tellWhenDone: (actorId?: string) => sendWithRetry('tellWhenDone', { ...ref, actorId }),
    keepStopped: (actorId?: string) => sendWithRetry('keepStopped', { ...ref, actorId }),
    cancelAutoStop: (actorId: string) => sendWithRetry('cancelAutoStop', { ...ref, actorId }),
    waitOut: (offerId: string) => sendWithRetry('waitOut', { ...ref, offerId }),
    listModels: () => sendWithRetry('listModels', ref),
    dismiss: () => sendWithRetry('dismiss', ref),
    claimPrompts: () => sendWithRetry('claimPrompts', ref),
    confirmPrompts: (prompts: string[]) => sendWithRetry('confirmPrompts', { ...ref, prompts }),
  };
}

export const requestPoll = (server: string) => sendWithRetry('pollNow', { server });
