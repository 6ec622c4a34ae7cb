import type { BadgedSessions, BadgeSpot } from '@/lib/content/backend';
import type { SessionView } from '@/lib/model/views';
import { worstActor } from '@/lib/model/views';
import { t } from '@/lib/platform/i18n';
import { detailsOf } from '../details';
import { flowPlaces } from './dom';

// The header shares one line with the title and the app's buttons.
const roomyHeaderPx = 1150;
const crampedHeaderPx = 960;

/** PentAGI's words for a state, where they say more than the general ones. */
function labelOf(session: SessionView, isNarrow: boolean) {
  const { status } = detailsOf(session);
  if (status === 'deleted') return t('pentagi_badge_deleted');
  if (session.state === 'idle')
    return t(isNarrow ? 'pentagi_badge_ready_short' : 'pentagi_badge_ready');
  if (session.state === 'needs-you') return t('pentagi_badge_asking');
  if (session.state === 'failed' && status !== 'failed') return t('pentagi_badge_task_failed');
  if (session.state !== 'working') return undefined;
  return t(status === 'created' ? 'pentagi_badge_setting_up' : 'pentagi_badge_running');
}

/** An assistant's wait is not the flow's: in PentAGI's own words a waiting flow is idle. */
function withoutWaits(session: SessionView): SessionView {
  const working = session.actors.filter(({ diagnosis }) => diagnosis.state === 'working');
  if (session.state !== 'waiting' || working.length === 0) return session;
  return { ...session, state: 'working', actors: working };
}

export function badges({ listed, open }: BadgedSessions): BadgeSpot[] {
  const sessions = open ? [...listed, open] : listed;
  const byId = new Map(sessions.map((session) => [session.id, withoutWaits(session)]));
  return flowPlaces().flatMap(({ kind, flowId, parent }) => {
    const session = byId.get(flowId);
    if (!session) return [];
    const isNarrow = kind === 'sidebar' || (kind === 'header' && innerWidth < roomyHeaderPx);
    const compact = kind === 'header' && innerWidth < crampedHeaderPx;
    const isDetailed = !isNarrow && worstActor(session).diagnosis.call !== undefined;
    const show: BadgeSpot['show'] = isDetailed ? ['tool', 'time'] : [];
    return {
      parent,
      session,
      label: labelOf(session, isNarrow),
      show,
      compact,
      hangs: kind === 'row',
    };
  });
}
