import { effect } from '@preact/signals';
import { render } from 'preact';
import { Badge } from '@/components/common/badge';
import badgeCss from '@/components/common/badge.css?inline';
import { reasonOf } from '@/components/common/wording';
import type { SessionView } from '@/lib/model/views';
import type { BadgeSpot } from './backend';
import { isInterruptionDismissed } from './dismissed';
import type { PageState } from './page-state';
import { type ShadowHost, setData, shadowHost } from './shadow-host';

/** Most rows of a list are idle, and a badge on each would hide the few that matter. */
const deservesBadge = (session: SessionView) =>
  !['idle', 'finished', 'offline'].includes(session.state) && !isInterruptionDismissed(session);

/** Keeps one badge at each spot that the backend names. The app's own nodes are never changed. */
export function drawBadges(state: PageState) {
  const drawn = new Map<Element, ShadowHost & { spot?: BadgeSpot }>();

  function draw(spots: BadgeSpot[], theme: string) {
    const parents = new Set(spots.map(({ parent }) => parent));
    for (const [parent, { host, container }] of drawn) {
      if (parents.has(parent)) continue;
      render(null, container);
      host.remove();
      drawn.delete(parent);
    }
    for (const spot of spots) {
      const badge = drawn.get(spot.parent) ?? shadowHost('unstick-badge', badgeCss);
      const { session, state = session.state, label } = spot;
      const reason = state === session.state ? reasonOf(session) : undefined;
      const compact = spot.compact ? String(spot.compact) : undefined;
      setData(badge.host, { session: session.id, state, reason, compact });
      setData(badge.container, { theme });
      badge.host.toggleAttribute('data-hangs', spot.hangs ?? false);
      const before = drawn.get(spot.parent)?.spot;
      if (before?.session !== session || before.state !== spot.state || before.label !== label) {
        render(<Badge {...spot} />, badge.container);
      }
      drawn.set(spot.parent, { ...badge, spot });
      if (badge.host.parentNode !== spot.parent) spot.parent.append(badge.host);
    }
  }

  const dispose = effect(() => {
    state.revision.value;
    const { value: server } = state.server;
    const sessions = server && {
      listed: server.sessions.filter(deservesBadge),
      open: state.session.value,
    };
    draw((sessions && state.page.badges?.(sessions)) ?? [], state.isDark.value ? 'dark' : 'light');
  });
  return () => {
    dispose();
    draw([], '');
  };
}
