import type { BadgeSpot } from '@/lib/backends/types';
import { stateName } from '@/lib/i18n';
import { leadOf } from '@/lib/watch/lead';
import { tickingNow } from './now';
import { StateIcon } from './state-icon';
import { joined, subjectOf, timeOf } from './wording';

export function Badge({ session, state = session.state, label, show = [] }: BadgeSpot) {
  const lead = leadOf(session);
  const isCurrent = state !== 'offline' && lead.phase === 'running';
  return (
    <span class="badge" data-tone={state}>
      <StateIcon state={state} />
      <span class="words">
        {joined(
          label ?? stateName(state),
          isCurrent && show.includes('tool') && subjectOf(lead),
          isCurrent && show.includes('time') && timeOf(lead, tickingNow),
        )}
      </span>
    </span>
  );
}
