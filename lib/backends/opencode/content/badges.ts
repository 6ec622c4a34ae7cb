import type { BadgedSessions, BadgeSpot } from '@/lib/content/backend';
import { withSubagents } from '@/lib/model/snapshot';
import { type SessionView, worstActor } from '@/lib/model/views';
import { sessionIdIn } from '../paths';

const tabLinks = () => [
  ...document.querySelectorAll<HTMLAnchorElement>('a[data-titlebar-tab-link]'),
];

/** The sessions in the title bar. */
export const tabIds = () => tabLinks().flatMap((link) => sessionIdIn(link) ?? []);

export const tabSpots = (session: SessionView): BadgeSpot[] =>
  tabLinks()
    .filter((link) => sessionIdIn(link) === session.id)
    .map((parent) => ({ parent, session, compact: true }));

/** The calls on this page that hold the session up, themselves or through a subagent. */
export function blockers(session: SessionView) {
  const { phase, calls, diagnosis } = worstActor(session);
  if (phase === 'interrupted') return calls;
  return calls.filter(({ id, child }) => {
    const below = child ? withSubagents(child) : [];
    if (diagnosis.state === 'needs-you') return below.some(({ question }) => question);
    const ids = [id, ...below.flatMap((member) => member.calls.map((call) => call.id))];
    return diagnosis.call !== undefined && ids.includes(diagnosis.call.id);
  });
}

const cardSpots = (session: SessionView): BadgeSpot[] =>
  blockers(session).flatMap((call) => {
    const id = CSS.escape(call.id);
    // Reads and searches share one card.
    const card = document.querySelector(
      `[data-timeline-part-id="${id}"], [data-timeline-part-ids*="${id}"]`,
    );
    const parent = card?.querySelector(
      '[data-slot="basic-tool-tool-info-main"], [data-slot="context-tool-group-title"]',
    );
    return parent ? [{ parent, session, show: ['time'] }] : [];
  });

export const badges = ({ listed, open }: BadgedSessions) => [
  ...listed.flatMap(tabSpots),
  ...(open && listed.includes(open) ? cardSpots(open) : []),
];
