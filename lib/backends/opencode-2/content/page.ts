import { tabIds } from '@/lib/backends/opencode/content/badges';
import { sessionIdIn } from '@/lib/backends/opencode/paths';
import type { CreatePage } from '@/lib/content/backend';
import { minute, second } from '@/lib/model/time';
import { badges } from './badges';
import { credentials } from './login';

// All of these hooks are the same in every language.
const dock = '[data-component="session-composer-dock"]';
const queue = '[data-component="session-queue-panel"]';
const requestDock = '[data-component="dock-prompt"]';
const stopButton = '[data-action="composer-submit"] use[href="#opencode-v2-icon-stop"]';
/** With a draft, the Stop button is Send, and only the session's tab shows that it runs. */
const busyTab = '[data-titlebar-tab][data-active="true"][data-status="busy"]';

let refreshedAt = Number.NEGATIVE_INFINITY;

/** Has the page open a new stream and read its state again. A second try would show no more. */
function refresh() {
  if (Date.now() - refreshedAt < minute) return;
  refreshedAt = Date.now();
  dispatchEvent(new Event('online'));
}

export const createPage: CreatePage = () => ({
  sessionId: () => sessionIdIn(location),
  otherSessionIds: tabIds,
  isBusy: () => document.querySelector(`${stopButton}, ${requestDock}, ${busyTab}`) !== null,
  credentials,
  refresh,
  // A page with a working stream catches up by itself.
  refreshAfterMs: 1.5 * second,
  composer: () => document.querySelector(`${dock} :is(${queue}, [data-slot="composer-morph"])`),
  draftField: () => document.querySelector(`${dock} [data-component="composer-editor"]`),
  isDraftCommand: () => document.querySelector('[data-action="composer-exit-shell"]') !== null,
  keepsDraft: true,
  questionElement: () => document.querySelector(requestDock),
  isDark: () => document.documentElement.dataset.colorScheme === 'dark',
  badges,
});
