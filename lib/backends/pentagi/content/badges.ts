import { joined, statusName } from '@/components/common/wording';
import type { BadgedSessions, BadgeSpot } from '@/lib/content/backend';
import { type SessionView, worstActor } from '@/lib/model/views';
import { t } from '@/lib/platform/i18n';
import { automationId, detailsOf } from '../details';
import { flowPlaces } from './dom';

// The header shares one line with the title and the app's buttons.
const roomyHeaderPx = 1150;
const crampedHeaderPx = 960;

/** The app's own status is the automation's, so it says "Waiting" while an assistant works. */
function labelOf(session: SessionView) {
  if (detailsOf(session).status === 'deleted') return t('pentagi_badge_deleted');
  const { id, phase, diagnosis } = worstActor(session);
  const isAssistant = id !== automationId && phase === 'running';
  // "Waiting" is PentAGI's word for idle.
  const isSnoozed = session.state === 'waiting' && diagnosis.reason === 'snoozed';
  const status = isSnoozed ? t('pentagi_badge_still_running') : statusName(session);
  return joined(status, isAssistant && t('pentagi_badge_assistant'));
}

/** An assistant's wait is not the flow's: in PentAGI's own words a waiting flow is idle. */
function withoutWaits(session: SessionView): SessionView {
  const working = session.actors.filter(({ diagnosis }) => diagnosis.state === 'working');
  if (session.state !== 'waiting' || working.length === 0) return session;
  return { ...session, state: 'working', actors: working };
}

export function badges({ listed, open }: BadgedSessions): BadgeSpot[] {
  const byId = new Map(listed.map((session) => [session.id, session]));
  return flowPlaces().flatMap(({ kind, flowId, parent }) => {
    const found = kind === 'header' ? open : byId.get(flowId);
    if (!found) return [];
    const session = withoutWaits(found);
    const width = kind === 'header' ? innerWidth : Number.POSITIVE_INFINITY;
    // In the sidebar any words would cut the title short.
    const compact = kind === 'sidebar' ? 'end' : width < crampedHeaderPx;
    const isSettingUp = detailsOf(session).status === 'created';
    const hasSubject = isSettingUp || worstActor(session).diagnosis.call !== undefined;
    const isDetailed = hasSubject && !compact && width >= roomyHeaderPx;
    const show: BadgeSpot['show'] = isDetailed ? ['tool', 'time'] : [];
    return { parent, session, label: labelOf(session), show, compact, hangs: kind === 'row' };
  });
}
