import type { BadgeSpot, CreatePage } from '@/lib/content/backend';
import { temporaryId } from '../page-facts';
import { chatId, composer, followFacts, questionElement } from './facts';
import { Notice } from './notice';

/** By its icon: its label is translated, and it has no id. It is absent while there is a draft. */
const stopIcon = 'button path[d*="zm6-2.438"]';
const runningCall = '[id$="-tool-call"] .shimmer span';

const runningTemporaryChat = `${composer}.border-dashed ${stopIcon}`;

/** From the login's token, a JWT. */
function userId() {
  const claims = localStorage.token.split('.')[1].replaceAll('-', '+').replaceAll('_', '/');
  return String(JSON.parse(atob(claims)).id);
}

export const createPage: CreatePage = (signal) => ({
  sessionId: () =>
    chatId() ?? (document.querySelector(runningTemporaryChat) ? temporaryId : undefined),
  // A temporary chat would be taken for a stale page, and the reload that mends one would lose it.
  isBusy: () =>
    chatId() !== undefined && document.querySelector(`${composer} ${stopIcon}`) !== null,
  user: userId,
  facts: followFacts(signal),
  runningTool: () =>
    [...document.querySelectorAll(`${runningCall}:first-child`)].at(-1)?.textContent.slice(0, 60),
  composer: () => document.querySelector(composer)?.closest('form')?.parentElement ?? null,
  draftField: () => document.querySelector('#chat-input'),
  keepsDraft: true,
  // A tool's dialog, the queue and a temporary chat live only in the page.
  mustStay: true,
  questionElement,
  isDark: () => document.documentElement.classList.contains('dark'),
  badges: ({ listed }) =>
    // The app has a spinner of its own for a chat that works.
    listed
      .filter(({ state }) => state !== 'working')
      .flatMap((session) => {
        const links = `[data-sidebar-chat-id="${CSS.escape(session.id)}"] a`;
        return [...document.querySelectorAll(links)].map(
          (parent): BadgeSpot => ({ parent, session, compact: true }),
        );
      }),
  Notice,
});
