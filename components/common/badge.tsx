import type { BadgeSpot } from '@/lib/content/backend';
import { worstActor } from '@/lib/model/views';
import { stateName } from '@/lib/platform/i18n';
import { tickingNow } from './now';
import { StateIcon } from './state-icon';
import { joined, statusName, subjectOf, timeOf } from './wording';

export function Badge({ session, state = session.state, label, show = [] }: BadgeSpot) {
  const worst = worstActor(session);
  const isCurrent = state !== 'offline' && worst.phase === 'running';
  return (
    <span class="badge" data-tone={state}>
      <StateIcon state={state} />
      <span class="words">
        {joined(
          label ?? (state === session.state ? statusName(session) : stateName(state)),
          isCurrent && show.includes('tool') && subjectOf(worst),
          isCurrent && show.includes('time') && timeOf(worst, tickingNow),
        )}
      </span>
    </span>
  );
}
