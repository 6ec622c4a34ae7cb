import { findCall } from '../../session/snapshot';
import { isAtRest } from '../../session/states';
import { leadOf } from '../../watch/lead';
import type { SessionView } from '../../watch/view';
import type { BadgeSpot, CreatePage } from '../types';
import type { PiWebDetails } from './connection';

/** The button has no mark but its title, which is in English or either Chinese. */
const stopButton = ['Stop agent', '停止 Agent', 'Stop compaction', '停止压缩', '停止壓縮']
  .map((title) => `button[title="${title}"]`)
  .join();

const sessionId = () => new URLSearchParams(location.search).get('session') ?? undefined;
const draftField = () =>
  document.querySelector<HTMLTextAreaElement>('fieldset .chat-input-textarea');
const isBusy = () => document.querySelector(stopButton) !== null;

/** Escape aborts, except in other fields and while it has a menu or a dialog to close. */
function isStopKey({ key, isComposing, target, eventPhase }: KeyboardEvent) {
  if (key !== 'Escape' || isComposing || !isBusy()) return false;
  if (target !== draftField()) {
    const isInField = target instanceof HTMLTextAreaElement || target instanceof HTMLInputElement;
    return !isInField && eventPhase === Event.BUBBLING_PHASE;
  }
  return !draftField()?.closest('fieldset')?.querySelector('[style*="bottom: calc(100% + 8px)"]');
}

/** Cards have no id, but those of the last message stand in the order of its calls. */
function toolCardSpots(session: SessionView): BadgeSpot[] {
  const lead = leadOf(session);
  const blockerId = lead.finding.call?.id;
  const call = lead.calls.find(
    ({ id, child }) => id === blockerId || (child && findCall(child, blockerId)),
  );
  const position = call && (session.details as PiWebDetails).positions[call.id];
  const message = [...document.querySelectorAll('[data-message-role="assistant"]')].at(-1);
  if (!call || !message || position === undefined) return [];
  const cards = [...message.querySelectorAll('button')].filter(
    (button) => button.querySelector(':scope > span')?.textContent === call.tool,
  );
  const parent = cards[position];
  return parent ? [{ parent, session, show: ['time'] }] : [];
}

function sidebarSpots(session: SessionView): BadgeSpot[] {
  const { rowTitle } = session.details as PiWebDetails;
  if (!rowTitle) return [];
  const rows = document.querySelectorAll(`div[title="${CSS.escape(rowTitle)}"]`);
  const parent = rows.length === 1 ? rows[0]?.nextElementSibling : undefined;
  return parent ? [{ parent, session }] : [];
}

const createPage: CreatePage = () => ({
  sessionId,
  isBusy,
  draftField,
  stopTarget(event) {
    const isClick = event.target instanceof Element && event.target.closest(stopButton) !== null;
    return (event instanceof KeyboardEvent ? isStopKey(event) : isClick) ? sessionId() : undefined;
  },
  // Left alone, the page reads its state again only every 15 s.
  refresh: () => document.dispatchEvent(new Event('visibilitychange')),
  composer: () => draftField()?.closest('fieldset')?.querySelector(':scope > div') ?? null,
  questionElement: () => document.querySelector('[role="dialog"]'),
  badges: ({ sessions }) =>
    sessions
      .filter(({ state }) => !isAtRest(state) && state !== 'offline')
      .flatMap((session) => [
        ...sidebarSpots(session),
        ...(session.id === sessionId() ? toolCardSpots(session) : []),
      ]),
});

export default createPage;
