import { tabAndCardSpots } from '@/lib/backends/kit/opencode/page';
import type { BadgedSessions, BadgeSpot } from '@/lib/content/backend';
import type { Call } from '@/lib/model/snapshot';
import type { SessionView } from '@/lib/model/views';

function homeSpots(session: SessionView): BadgeSpot[] {
  const row = `[data-component="home-session-row-container"][data-session-id="${CSS.escape(session.id)}"]`;
  const buttons = document.querySelectorAll(`${row} [data-component="home-session-row"]`);
  return [...buttons].map((parent) => ({ parent, session, show: ['tool'] }));
}

/** A call's own card, or else the folded group that hides it, which shows no sign of running. */
function cardSpot(call: Call): Omit<BadgeSpot, 'session'> | undefined {
  // The page knows a call by its provider's id alone, which an earlier call may have had too.
  const id = CSS.escape(call.id.slice(call.id.indexOf(' ') + 1));
  const selector = `[data-timeline-part-id="${id}"], [data-timeline-part-ids*="${id}"]`;
  const place = [...document.querySelectorAll(selector)].at(-1);
  const isFolded = place?.matches('[data-timeline-part-ids]');
  const parent = place?.querySelector(
    `[data-slot="${isFolded ? 'context-tool-group-title' : 'basic-tool-tool-info-main'}"]`,
  );
  return parent ? { parent, show: isFolded ? ['tool', 'time'] : ['time'] } : undefined;
}

export const badges = (sessions: BadgedSessions) => [
  ...tabAndCardSpots(sessions, cardSpot),
  ...sessions.listed.flatMap(homeSpots),
];
