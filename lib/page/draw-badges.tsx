import { effect } from '@preact/signals';
import { render } from 'preact';
import { Badge } from '@/components/badge';
import badgeCss from '@/components/badge.css?inline';
import type { BadgeSpot } from '../backends/types';
import type { PageState } from './page-state';
import { type ShadowHost, setData, shadowHost } from './shadow-host';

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
      setData(badge.host, { session: session.id, state });
      setData(badge.container, { theme });
      badge.host.toggleAttribute('data-hangs', spot.hangs ?? false);
      badge.host.toggleAttribute('data-compact', spot.compact ?? false);
      const before = drawn.get(spot.parent)?.spot;
      if (before?.session !== session || before.state !== spot.state || before.label !== label) {
        render(<Badge {...spot} />, badge.container);
      }
      drawn.set(spot.parent, { ...badge, spot });
      if (badge.host.parentNode !== spot.parent) spot.parent.append(badge.host);
    }
  }

  const dispose = effect(() => {
    state.looks.value;
    const { value: server } = state.server;
    draw(server ? state.page.badges(server) : [], state.isDark.value ? 'dark' : 'light');
  });
  return () => {
    dispose();
    draw([], '');
  };
}
