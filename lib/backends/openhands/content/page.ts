import type { BadgeSpot, CreatePage } from '@/lib/content/backend';
import { credentials, OtherServerNotice } from './servers';

const byTestId = (id: string) => `[data-testid="${id}"]`;
const composer = byTestId('interactive-chat-box');

const isBusy = () => document.querySelector(`${composer} ${byTestId('stop-button')}`) !== null;

export const createPage: CreatePage = () => ({
  sessionId: () => /\/conversations\/([\da-f-]{32,36})(\/|$)/.exec(location.pathname)?.[1],
  isBusy,
  credentials,
  // After 150 s the page says that the prompt has timed out, but the server still has it.
  facts: () => ({ isSending: document.querySelector('[data-pending-status]') !== null }),
  composer: () => document.querySelector(composer),
  draftField: () => document.querySelector(byTestId('chat-input')),
  keepsDraft: true,
  questionElement: () =>
    document.querySelector(byTestId('action-confirm-button'))?.parentElement ?? null,
  Notice: OtherServerNotice,
  badges: ({ listed }) =>
    listed.flatMap((session) => {
      const row = `a[href*="/conversations/${CSS.escape(session.id)}"]`;
      const titles = document.querySelectorAll(`${row} ${byTestId('conversation-card-title')}`);
      return [...titles].flatMap(({ parentElement: parent }): BadgeSpot | [] =>
        parent ? { parent, session, compact: 'end' } : [],
      );
    }),
});
