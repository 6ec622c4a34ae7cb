import type { BadgeSpot, CreatePage } from '@/lib/content/backend';
import { FreePage } from './free-page';

const composer = '#message-input-container';
/** By its icon: its label is translated, and it has no id. It is absent while there is a draft. */
const stopButton = `${composer} button path[d*="zm6-2.438"]`;
/** A question or an approval, which stands on top of the composer. */
const request = `form:has(${composer}) section`;
const runningCall = '[id$="-tool-call"] .shimmer span';

export const createPage: CreatePage = () => ({
  sessionId: () => /^\/c\/([\w-]+)/.exec(location.pathname)?.[1],
  isBusy: () => document.querySelector(stopButton) !== null,
  runningTool: () =>
    [...document.querySelectorAll(`${runningCall}:first-child`)].at(-1)?.textContent.slice(0, 60),
  composer: () => document.querySelector(composer)?.closest('form')?.parentElement ?? null,
  draftField: () => document.querySelector('#chat-input'),
  keepsDraft: true,
  questionElement: () => document.querySelector(request),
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
  Notice: FreePage,
});
