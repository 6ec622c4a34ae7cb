import { commonPage, requestDock, shows, tabAndCardSpots } from '@/lib/backends/kit/opencode/page';
import type { BackendPage, BadgeSpot, CreatePage } from '@/lib/content/backend';
import type { Call } from '@/lib/model/snapshot';

// All of these hooks are the same in every language.
const stopButton = 'button[data-action="prompt-submit"][data-icon="stop"]';
const busyElements = `${stopButton}, [data-timeline-row="Thinking"], [data-timeline-row="Retry"]`;
const runningCard =
  '[data-component="tool-part-wrapper"] :is([data-component="text-shimmer"][data-active="true"], [data-component="task-tool-spinner"])';

/** Cards of earlier turns may have been left running by a restart, which no reload would change. */
function lastTurnRuns() {
  const rows = document.querySelectorAll<HTMLElement>('[data-timeline-row][data-message-id]');
  const turn = rows[rows.length - 1]?.dataset.messageId;
  return turn !== undefined && shows(`[data-message-id="${CSS.escape(turn)}"] ${runningCard}`);
}

const isBusy = () => shows(busyElements) || shows(requestDock) || lastTurnRuns();

/**
 * Has the page open a new stream and read its status and requests, as it does on its
 * way back from the back-forward cache. It doesn't read its transcript again: that takes a reload.
 */
function reconnect() {
  for (const type of ['pagehide', 'pageshow']) {
    dispatchEvent(new PageTransitionEvent(type, { persisted: true }));
  }
}

function cardSpot(call: Call): Omit<BadgeSpot, 'session'> | undefined {
  const id = CSS.escape(call.id);
  // Reads and searches share one card.
  const card = document.querySelector(
    `[data-timeline-part-id="${id}"], [data-timeline-part-ids*="${id}"]`,
  );
  const parent = card?.querySelector(
    '[data-slot="basic-tool-tool-info-main"], [data-slot="context-tool-group-title"]',
  );
  return parent ? { parent, show: ['time'] } : undefined;
}

const page: BackendPage = {
  ...commonPage(reconnect),
  isBusy,
  // It holds the panels that come and go above the composer too, so the pill moves with them.
  composer: () => document.querySelector('[data-component="session-prompt-dock"] > div'),
  badges: (sessions) => tabAndCardSpots(sessions, cardSpot),
};

export const createPage: CreatePage = (signal) => {
  // While it is faded out, the app's "jump to latest" button would still take the card's clicks.
  const style = document.createElement('style');
  style.textContent =
    'main .absolute.opacity-0.pointer-events-none > button { pointer-events: none }';
  document.head.append(style);
  signal.addEventListener('abort', () => style.remove());
  return page;
};
