import { effect } from '@preact/signals';
import type { Presence } from '@/lib/model/presence';
import { second } from '@/lib/model/time';
import { connectPort, type TabUpdate, tabPort } from '@/lib/platform/ports';
import type { BackendPage } from './backend';
import { findDraftField, textOf } from './draft';
import type { PageState } from './page-state';

const activityGapMs = 5 * second;
const attachment = 'img:is([src^="blob:"], [src^="data:"]), [data-component*="attachment"]';

function credentialsOf(page: BackendPage) {
  if (!page.credentials) return undefined;
  try {
    const headers = page.credentials() ?? {};
    // Throws for what no request could carry.
    new Headers(headers);
    return headers;
  } catch {
    // Not logged: the error may quote the secret.
    return {};
  }
}

function userOf(page: BackendPage) {
  try {
    return page.user?.();
  } catch {
    // What the app has stored is not a login.
    return undefined;
  }
}

/** Where the field can't be found, as behind a question, a draft may be there all the same. */
function mayLeave(page: BackendPage) {
  const field = findDraftField(page);
  if (!field || page.mustStay || textOf(field).trim()) return false;
  return !page.isEditingQueue?.() && !page.composer()?.querySelector(attachment);
}

/** Tells the worker what this tab shows, and takes in what the worker knows. */
export function reportPresence(
  state: PageState,
  backend: string,
  signal: AbortSignal,
  retire: () => void,
) {
  let reported: string | undefined;
  let activeAt = Date.now();
  for (const type of ['pointermove', 'pointerdown', 'keydown', 'wheel']) {
    addEventListener(type, noteActivity, { signal, capture: true, passive: true });
  }
  addEventListener('focus', noteActivity, { signal });
  // Signing out may leave the page at once, or happen in another tab. Ahead of the port's closing.
  for (const type of ['pagehide', 'storage']) addEventListener(type, report, { signal });
  // A sign-out that only clears this tab's storage fires no event here.
  const timer = state.page.credentials && setInterval(report, second);
  signal.addEventListener('abort', () => clearInterval(timer));
  const post = connectPort<TabUpdate>({
    name: tabPort,
    signal,
    onOpen: reportAgain,
    onUpdate(update) {
      if (update === 'retire') retire();
      else if (update === 'report') reportAgain();
      else {
        state.server.value = update;
        // A hidden tab's timer may not run for a minute.
        if (state.page.credentials) report();
      }
    },
    onOrphaned: retire,
  });

  function noteActivity({ isTrusted }: Event) {
    if (!isTrusted || Date.now() - activeAt < activityGapMs) return;
    activeAt = Date.now();
    report();
  }

  function reportAgain() {
    reported = undefined;
    report();
  }

  function report() {
    const session = state.session.peek();
    const presence: Presence = {
      backend,
      loadedAt: performance.timeOrigin,
      actorId: session && state.page.actorInView?.(session),
      sessionId: state.sessionId.peek(),
      otherSessionIds: state.page.otherSessionIds?.() ?? [],
      isBusy: state.isBusy.peek(),
      facts: state.page.facts?.(),
      user: userOf(state.page),
      isVisible: document.visibilityState === 'visible',
      hasFocus: document.hasFocus(),
      activeAt,
      mayLeave: mayLeave(state.page),
      credentials: credentialsOf(state.page),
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
