import { sendMessage } from './messages';
import type { Order } from './stop/plan';
import { delay } from './time';
import type { ServerView, SessionView } from './watch/view';

/** Tries twice, because a worker that is being ended drops what it is sent. */
async function insist<Result>(send: () => Promise<Result>) {
  try {
    return await send();
  } catch {
    await delay(500);
    return send();
  }
}

/** What a view can ask about one session. Each is safe to repeat. */
export function askAbout(
  { key: server }: Pick<ServerView, 'key'>,
  { id }: Pick<SessionView, 'id'>,
) {
  const ref = { server, sessionId: id };
  return {
    order: (order: Order) => insist(() => sendMessage('order', { server, order })),
    consent: () => insist(() => sendMessage('consent', ref)),
    keepWaiting: () => insist(() => sendMessage('keepWaiting', ref)),
    follow: (actorId?: string) => insist(() => sendMessage('follow', { ...ref, actorId })),
    cancelAutoStop: () => insist(() => sendMessage('cancelAutoStop', ref)),
    dismiss: () => insist(() => sendMessage('dismiss', ref)),
    takePrompts: () => insist(() => sendMessage('takePrompts', ref)),
    stopPressed: (actorId: string, at: number) =>
      insist(() => sendMessage('stopPressed', { ...ref, actorId, at })),
  };
}

export const askToRead = (server: string) => insist(() => sendMessage('readNow', { server }));
