import { tabIds } from '@/lib/backends/kit/opencode/badges';
import { sessionIdIn } from '@/lib/backends/kit/opencode/paths';
import type { BackendPage, CreatePage } from '@/lib/content/backend';
import { second } from '@/lib/model/time';
import { badges } from './badges';
import { reconnect } from './reconnect';

// All of these hooks are the same in every language.
const stopButton = 'button[data-action="prompt-submit"][data-icon="stop"]';
const requestDock = '[data-component="dock-prompt"]';
const busyElements = `${stopButton}, [data-timeline-row="Thinking"], [data-timeline-row="Retry"]`;
const runningCard =
  '[data-component="tool-part-wrapper"] :is([data-component="text-shimmer"][data-active="true"], [data-component="task-tool-spinner"])';

const sessionId = () => sessionIdIn(location);
const has = (selector: string) => document.querySelector(selector) !== null;

/** Cards of earlier turns may have been left running by a restart, which no reload would change. */
function lastTurnRuns() {
  const rows = document.querySelectorAll<HTMLElement>('[data-timeline-row][data-message-id]');
  const turn = rows[rows.length - 1]?.dataset.messageId;
  return turn !== undefined && has(`[data-message-id="${CSS.escape(turn)}"] ${runningCard}`);
}

const isBusy = () => has(busyElements) || has(requestDock) || lastTurnRuns();

const page: BackendPage = {
  sessionId,
  otherSessionIds: tabIds,
  isBusy,
  refresh: reconnect,
  // A page with a working stream catches up by itself, and reconnecting it could lose events.
  refreshAfterMs: 1.5 * second,
  // It holds the panels that come and go above the composer too, so the pill moves with them.
  composer: () => document.querySelector('[data-component="session-prompt-dock"] > div'),
  keepsDraft: true,
  questionElement: () => document.querySelector(requestDock),
  isDark: () => document.documentElement.dataset.colorScheme === 'dark',
  badges,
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
