import type { BadgeSpot } from '@/lib/content/backend';
import { worstActor } from '@/lib/model/views';
import { stateName } from '@/lib/platform/i18n';
import { tickingNow } from './now';
import { StateIcon } from './state-icon';
import { joined, statusName, subjectOf, timeOf } from './wording';

export function Badge({ session, state = session.state, label, show = [] }: BadgeSpot) {
  const lead = worstActor(session);
  const isCurrent = state !== 'offline' && lead.phase === 'running';
  return (
    <span class="badge" data-tone={state}>
      <StateIcon state={state} />
      <span class="words">
        {joined(
          label ?? (state === session.state ? statusName(session) : stateName(state)),
          isCurrent && show.includes('tool') && subjectOf(lead),
          isCurrent && show.includes('time') && timeOf(lead, tickingNow),
        )}
      </span>
    </span>
  );
}
