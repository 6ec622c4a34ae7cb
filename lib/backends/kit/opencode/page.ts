import type { BackendPage, BadgedSessions, BadgeSpot } from '@/lib/content/backend';
import { type Call, withSubagents } from '@/lib/model/snapshot';
import { minute, second } from '@/lib/model/time';
import { type SessionView, worstActor } from '@/lib/model/views';
import { sessionIdIn } from './paths';

// All of these hooks are the same in every language.
export const requestDock = '[data-component="dock-prompt"]';

export const shows = (selector: string) => document.querySelector(selector) !== null;

const tabLinks = () => [
  ...document.querySelectorAll<HTMLAnchorElement>('a[data-titlebar-tab-link]'),
];

/** What is the same in both versions' pages. `reconnect` has the page open a new stream. */
export function commonPage(reconnect: () => void) {
  let notBefore = 0;
  return {
    sessionId: () => sessionIdIn(location),
    otherSessionIds: () => tabLinks().flatMap((link) => sessionIdIn(link) ?? []),
    // It costs the page some sixteen requests, and a second try shows no more.
    refresh() {
      if (Date.now() < notBefore) return;
      notBefore = Date.now() + minute;
      reconnect();
    },
    // A page with a working stream catches up by itself, and reconnecting it could lose events.
    refreshAfterMs: 1.5 * second,
    keepsDraft: true,
    questionElement: () => document.querySelector(requestDock),
    isDark: () => document.documentElement.dataset.colorScheme === 'dark',
  } satisfies Partial<BackendPage>;
}

/** The calls on this page that hold the session up, themselves or through a subagent. */
function blockers(session: SessionView) {
  const { phase, calls, diagnosis } = worstActor(session);
  if (phase === 'interrupted') return calls;
  return calls.filter(({ id, child }) => {
    const below = child ? withSubagents(child) : [];
    if (diagnosis.state === 'needs-you') return below.some(({ question }) => question);
    const ids = [id, ...below.flatMap((member) => member.calls.map((call) => call.id))];
    return diagnosis.call !== undefined && ids.includes(diagnosis.call.id);
  });
}

/** Badges on the sessions' tabs, and on the cards of the calls that hold the open one up. */
export function tabAndCardSpots(
  { listed, open }: BadgedSessions,
  spotOf: (call: Call) => Omit<BadgeSpot, 'session'> | undefined,
): BadgeSpot[] {
  const tabs = listed.flatMap((session) =>
    tabLinks()
      .filter((link) => sessionIdIn(link) === session.id)
      .map((parent) => ({ parent, session, compact: true })),
  );
  // The app itself shows that a call is at work.
  if (!open || !listed.includes(open) || open.state === 'working') return tabs;
  const cards = blockers(open).flatMap((call) => spotOf(call) ?? []);
  return [...tabs, ...cards.map((card) => ({ ...card, session: open }))];
}
