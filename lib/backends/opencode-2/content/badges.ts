import { blockers, tabSpots } from '@/lib/backends/kit/opencode/badges';
import type { BadgedSessions, BadgeSpot } from '@/lib/content/backend';
import type { SessionView } from '@/lib/model/views';

const last = (selector: string) => [...document.querySelectorAll(selector)].at(-1);

function homeSpots(session: SessionView): BadgeSpot[] {
  const row = `[data-component="home-session-row-container"][data-session-id="${CSS.escape(session.id)}"]`;
  const buttons = document.querySelectorAll(`${row} [data-component="home-session-row"]`);
  return [...buttons].map((parent) => ({ parent, session, show: ['tool'] }));
}

/** A call's own card, or else the folded group that hides it, which shows no sign of running. */
const cardSpots = (session: SessionView): BadgeSpot[] =>
  blockers(session).flatMap((call): BadgeSpot | [] => {
    // The page knows a call by its provider's id alone, which an earlier call may have had too.
    const id = CSS.escape(call.id.slice(call.id.indexOf(' ') + 1));
    const place = last(`[data-timeline-part-id="${id}"], [data-timeline-part-ids*="${id}"]`);
    const isFolded = place?.matches('[data-timeline-part-ids]');
    const parent = place?.querySelector(
      `[data-slot="${isFolded ? 'context-tool-group-title' : 'basic-tool-tool-info-main'}"]`,
    );
    return parent ? { parent, session, show: isFolded ? ['tool', 'time'] : ['time'] } : [];
  });

export const badges = ({ listed, open }: BadgedSessions) => [
  ...listed.flatMap(tabSpots),
  ...listed.flatMap(homeSpots),
  ...(open && listed.includes(open) ? cardSpots(open) : []),
];
