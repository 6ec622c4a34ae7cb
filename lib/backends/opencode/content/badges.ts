import { blockers, tabSpots } from '@/lib/backends/kit/opencode/badges';
import type { BadgedSessions, BadgeSpot } from '@/lib/content/backend';
import type { SessionView } from '@/lib/model/views';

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
