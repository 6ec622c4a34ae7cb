import { commonPage, requestDock, shows } from '@/lib/backends/kit/opencode/page';
import type { CreatePage } from '@/lib/content/backend';
import { badges } from './badges';
import { credentials } from './login';

// All of these hooks are the same in every language.
const dock = '[data-component="session-composer-dock"]';
const queue = '[data-component="session-queue-panel"]';
const stopButton = '[data-action="composer-submit"] use[href="#opencode-v2-icon-stop"]';
/** With a draft, the Stop button is Send, and only the session's tab shows that it runs. */
const busyTab = '[data-titlebar-tab][data-active="true"][data-status="busy"]';
const waitingPrompt =
  '[data-component="session-queue-row"], [data-component="user-message"][data-pending]';
/** Of the queue's rows, only the one that is being edited has Remove and no Undo. */
const editedRow = `[data-slot="session-queue-actions"]:has([data-action="session-queue-remove"]):not(:has([data-action="session-queue-undo"]))`;

let mayBeWaiting = false;

/** The tab also spins while a prompt waits. That is remembered, as a row scrolled away is removed. */
function isBusy() {
  const spins = shows(busyTab);
  mayBeWaiting = spins && (mayBeWaiting || shows(waitingPrompt));
  return shows(`${stopButton}, ${requestDock}`) || (spins && !mayBeWaiting);
}

let wasEditing = false;

/** A permission or a question takes the queue's place on the page, but the edit goes on. */
function isEditingQueue() {
  wasEditing = shows(editedRow) || (wasEditing && shows(requestDock));
  return wasEditing;
}

export const createPage: CreatePage = () => ({
  ...commonPage(() => dispatchEvent(new Event('online'))),
  isBusy,
  credentials,
  composer: () => document.querySelector(`${dock} :is(${queue}, [data-slot="composer-morph"])`),
  draftField: () => document.querySelector(`${dock} [data-component="composer-editor"]`),
  isDraftCommand: () => shows('[data-action="composer-exit-shell"]'),
  isEditingQueue,
  facts: () => ({ isEditingQueue: isEditingQueue() }),
  badges,
});
