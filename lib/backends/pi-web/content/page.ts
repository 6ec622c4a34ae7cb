import type { BadgeSpot, CreatePage } from '@/lib/content/backend';
import { digest } from '@/lib/model/digest';
import { findCall } from '@/lib/model/snapshot';
import type { SessionView } from '@/lib/model/views';
import { worstActor } from '@/lib/model/views';
import type { PiWebDetails } from '../details';
import { ReloadAfterRepair } from './reload-after-repair';

/** The button has no mark but its title, which is in English or either Chinese. */
const stopButton = ['Stop agent', '停止 Agent', 'Stop compaction', '停止压缩', '停止壓縮']
  .map((title) => `button[title="${title}"]`)
  .join();

const sessionId = () => new URLSearchParams(location.search).get('session') ?? undefined;
const draftField = () =>
  document.querySelector<HTMLTextAreaElement>('fieldset .chat-input-textarea');
const isBusy = () => document.querySelector(stopButton) !== null;

/** A session that has never been read has none. */
const detailsOf = ({ details }: SessionView): Partial<PiWebDetails> => details ?? {};

/** An extension's dialog, or the button that it is collapsed to. The app's own dialogs are modal. */
const question = [
  '[role="dialog"]:not([aria-modal])',
  'div[style*="pointer-events: none"] > button[aria-expanded="false"][style*="max-width: min("]',
].join();

function toolCardSpots(session: SessionView): BadgeSpot[] {
  const lead = worstActor(session);
  const blockerId = lead.diagnosis.call?.id;
  const call = lead.calls.find(
    ({ id, child }) => id === blockerId || (child && findCall(child, blockerId)),
  );
  const place = call && detailsOf(session).cards?.[call.id];
  const message = [...document.querySelectorAll('[data-message-role="assistant"]')].at(-1);
  if (!place || !message) return [];
  const cards = [...message.querySelectorAll('button')].filter(
    (button) => digest(button.querySelector(':scope > span')?.textContent ?? '') === place.tool,
  );
  const parent = cards[place.position];
  return parent ? [{ parent, session, show: ['time'] }] : [];
}

function sidebarSpots(session: SessionView): BadgeSpot[] {
  const { rowTitle } = detailsOf(session);
  if (!rowTitle) return [];
  const rows = document.querySelectorAll(`div[title="${CSS.escape(rowTitle)}"]`);
  const parent = rows.length === 1 ? rows[0]?.nextElementSibling : undefined;
  return parent ? [{ parent, session }] : [];
}

export const createPage: CreatePage = () => ({
  sessionId,
  isBusy,
  draftField,
  // Left alone, the page reads its state again only every 15 s.
  refresh: () => document.dispatchEvent(new Event('visibilitychange')),
  composer: () => draftField()?.closest('fieldset')?.querySelector(':scope > div') ?? null,
  questionElement: () => document.querySelector(question),
  hasCenterButton: () => document.querySelector('.chat-scroll-to-bottom.is-visible') !== null,
  Notice: ReloadAfterRepair,
  badges: ({ listed, open }) => [
    ...listed.flatMap(sidebarSpots),
    ...(open && listed.includes(open) ? toolCardSpots(open) : []),
  ],
});
