import { family } from '../../session/snapshot';
import { isAtRest } from '../../session/states';
import { leadOf } from '../../watch/lead';
import type { ServerView, SessionView } from '../../watch/view';
import type { BadgeSpot } from '../types';
import { sessionIdIn } from './paths';

const tabLinks = () => [
  ...document.querySelectorAll<HTMLAnchorElement>('a[data-titlebar-tab-link]'),
];

/** The sessions in the title bar. */
export const tabIds = () => tabLinks().flatMap((link) => sessionIdIn(link) ?? []);

const tabSpots = (session: SessionView): BadgeSpot[] =>
  tabLinks()
    .filter((link) => sessionIdIn(link) === session.id)
    .map((parent) => ({ parent, session, compact: true }));

/** The calls on this page that hold the session up, themselves or through a subagent. */
function blockers(session: SessionView) {
  const { phase, calls, finding } = leadOf(session);
  if (phase === 'interrupted') return calls;
  return calls.filter(({ id, child }) => {
    const below = child ? family(child) : [];
    if (finding.state === 'needs-you') return below.some(({ question }) => question);
    const ids = [id, ...below.flatMap((member) => member.calls.map((call) => call.id))];
    return finding.call !== undefined && ids.includes(finding.call.id);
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

export const badges = ({ sessions }: ServerView) =>
  sessions
    .filter(({ state }) => !isAtRest(state) && state !== 'offline')
    .flatMap((session) => [
      ...tabSpots(session),
      ...(session.id === sessionIdIn(location) ? cardSpots(session) : []),
    ]);
