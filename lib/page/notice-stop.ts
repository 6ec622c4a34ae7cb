import { askAbout } from '../ask';
import type { PageState } from './page-state';

/** Tells the worker when the app's own Stop is pressed, so that it can see it being ignored. */
export function noticeStop(state: PageState, overlay: Element, signal: AbortSignal) {
  const notice = (event: MouseEvent | KeyboardEvent) => {
    if (!event.isTrusted || event.target === overlay) return;
    const server = state.server.peek();
    const id = state.page.sessionId();
    const actorId = state.page.stopTarget(event, state.session.peek());
    if (server && id && actorId) void askAbout(server, { id }).stopPressed(actorId, Date.now());
  };
  addEventListener('click', notice, { capture: true, signal });
  // On its way up too, for apps where a dialog may take the key first.
  for (const capture of [true, false]) addEventListener('keydown', notice, { capture, signal });
}
