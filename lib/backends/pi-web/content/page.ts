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
/** Older releases give the composer no mark, but it has always followed a hidden file input. */
const composers = ['fieldset > div', 'input[type="file"] + div'];
const fields = ['fieldset .chat-input-textarea', 'input[type="file"] + div textarea'];

/** A side chat has a composer too, later in the page. */
const draftField = () =>
  fields.map((it) => document.querySelector<HTMLTextAreaElement>(it)).find(Boolean) ?? null;
const composer = () => draftField()?.closest(composers.join()) ?? null;
const isBusy = () => (composer()?.parentElement ?? document).querySelector(stopButton) !== null;

/** A session that has never been read has none. */
const detailsOf = ({ details }: SessionView): Partial<PiWebDetails> => details ?? {};

/**
 * An extension's dialog, or the button that it is collapsed to. The app's own dialogs are modal,
 * and cover the window. In older releases this one is modal too, but covers only the chat.
 */
const question = [
  '[role="dialog"]:not([aria-modal])',
  'div[style*="position: absolute"] > [role="dialog"]',
  'div[style*="pointer-events: none"] > button[aria-expanded="false"][style*="max-width: min("]',
].join();

function toolCardSpots(session: SessionView): BadgeSpot[] {
  const lead = worstActor(session);
  const blockerId = lead.diagnosis.call?.id;
  const call = lead.calls.find(
    ({ id, child }) => id === blockerId || (child && findCall(child, blockerId)),
  );
  const place = call && detailsOf(session).cards?.[call.id];
  if (!place) return [];
  const cardsIn = (root: ParentNode | null | undefined) =>
    [...(root?.querySelectorAll('button') ?? [])].filter(
      (button) => digest(button.querySelector(':scope > span')?.textContent ?? '') === place.tool,
    );
  // Older releases don't mark a message. There it is whatever holds the tool's last card.
  const message =
    [...document.querySelectorAll('[data-message-role="assistant"]')].at(-1) ??
    cardsIn(document).at(-1)?.parentElement?.parentElement;
  const parent = cardsIn(message)[place.position];
  return parent ? [{ parent, session, show: ['time'] }] : [];
}

function sidebarSpots(session: SessionView): BadgeSpot[] {
  // Newer releases have rows of one line, with the session's id in their key.
  const row = `[data-row-key^="session:"][data-row-key$=":${CSS.escape(session.id)}"]`;
  const keyed = [...document.querySelectorAll(`${row} .session-tree-main`)];
  if (keyed.length > 0) return keyed.map((parent) => ({ parent, session, compact: 'end' }));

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
  composer,
  questionElement: () => document.querySelector(question),
  Notice: ReloadAfterRepair,
  badges: ({ listed, open }) => [
    ...listed.flatMap(sidebarSpots),
    ...(open && listed.includes(open) ? toolCardSpots(open) : []),
  ],
});
