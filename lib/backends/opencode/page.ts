import { second } from '../../time';
import type { CreatePage } from '../types';
import { badges, tabIds } from './badges';
import { sessionIdIn } from './paths';
import { reconnect } from './reconnect';

// All of these hooks are the same in every language.
const stopButton = 'button[data-action="prompt-submit"][data-icon="stop"]';
const editor = '[data-component="prompt-input"]';
const requestDock = '[data-component="dock-prompt"]';
const busySigns = `${stopButton}, [data-timeline-row="Thinking"], [data-timeline-row="Retry"]`;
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

/** In the editor, Escape and Ctrl+G abort unless they have a menu to close, as does a bare Enter. */
function isStopKey(event: KeyboardEvent, target: Element) {
  const field = target.closest(editor);
  if (!field || event.isComposing || has('[data-suggestion-id]')) return false;
  if (event.key === 'Enter') return !event.shiftKey && has(stopButton);
  // Only shell mode sets the editor in this font, and there Escape leaves the mode.
  if (event.key === 'Escape') return !field.className.includes('font-mono');
  return (
    event.key.toLowerCase() === 'g' &&
    event.ctrlKey &&
    !(event.shiftKey || event.altKey || event.metaKey)
  );
}

const isBusy = () => has(busySigns) || has(requestDock) || lastTurnRuns();

const createPage: CreatePage = () => ({
  sessionId,
  otherSessionIds: tabIds,
  isBusy,
  stopTarget(event) {
    const { target } = event;
    if (!(target instanceof Element)) return undefined;
    const isStop =
      event instanceof KeyboardEvent ? isStopKey(event, target) : target.closest(stopButton);
    return isStop ? sessionId() : undefined;
  },
  refresh: reconnect,
  // A page with a working stream catches up by itself, and reconnecting it could lose events.
  refreshAfterMs: 1.5 * second,
  composer: () => document.querySelector('[data-component="session-prompt-dock"] > div > *'),
  questionElement: () => document.querySelector(requestDock),
  isDark: () => document.documentElement.dataset.colorScheme === 'dark',
  badges,
});

export default createPage;
