import { effect } from '@preact/signals';
import type { Presence } from '@/lib/platform/ports';
import { connectPort, type TabUpdate, tabPort } from '@/lib/platform/ports';
import type { PageState } from './page-state';

/** Tells the worker what this tab shows, and takes in what the worker knows. */
export function reportPresence(
  state: PageState,
  backend: string,
  signal: AbortSignal,
  retire: () => void,
) {
  let reported: string | undefined;
  const post = connectPort<TabUpdate>({
    name: tabPort,
    signal,
    onOpen() {
      reported = undefined;
      report();
    },
    onUpdate(update) {
      if (update === 'retire') retire();
      else state.server.value = update;
    },
    onOrphaned: retire,
  });

  function report() {
    const session = state.session.peek();
    const presence: Presence = {
      backend,
      loadedAt: performance.timeOrigin,
      actorId: session && state.page.actorInView?.(session),
      sessionId: state.sessionId.peek(),
      otherSessionIds: state.page.otherSessionIds?.() ?? [],
      isBusy: state.isBusy.peek(),
      isVisible: document.visibilityState === 'visible',
      hasFocus: document.hasFocus(),
    };
    if (JSON.stringify(presence) === reported) return;
    reported = JSON.stringify(presence);
    post(presence);
  }

  return effect(() => {
    state.revision.value;
    report();
  });
}
