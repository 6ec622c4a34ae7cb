import type { BadgeSpot } from '@/lib/content/backend';
import { withSubagents } from '@/lib/model/snapshot';
import { type SessionView, worstActor } from '@/lib/model/views';
import { sessionIdIn } from './paths';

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
