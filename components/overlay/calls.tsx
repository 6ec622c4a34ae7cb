import { askAbout } from '@/lib/ask';
import type { SessionProps } from '@/lib/backends/types';
import { t } from '@/lib/i18n';
import type { Call } from '@/lib/session/snapshot';
import { duration } from '@/lib/time';
import { type ActorView, orderFor } from '@/lib/watch/view';
import { tickingNow } from '../now';
import { Scrollable } from '../receipt';
import { ConfirmedButton } from './confirmed-button';

type Props = SessionProps & { actor: ActorView };

export function SkipButton({
  server,
  session,
  actor,
  call,
}: Props & { call: Omit<Call, 'child'> }) {
  if (!call.skip || actor.phase !== 'running' || session.journal) return null;
  const order = { ...orderFor('skip', session, actor), callId: call.id };
  return (
    <ConfirmedButton
      key={call.id}
      label={t('action_skip')}
      about={call.tool}
      confirm={call.skip.confirm}
      onConfirmed={() => askAbout(server, session).order(order)}
    />
  );
}

/** The calls that are out, with their subagents' below them. */
export function Calls({ calls, ...props }: Props & { calls: Call[] }) {
  const { finding, phase } = props.actor;
  return (
    <ul class="calls stack">
      {calls.map((call) => (
        <li key={call.id} class="stack">
          <div class="row call-head">
            <code class="tool one-line">{call.tool}</code>
            <span class="faint fill">
              {phase === 'running' && duration(tickingNow() - call.startedAt)}
            </span>
            <SkipButton {...props} call={call} />
          </div>
          {call.args &&
            (call.id === finding.call?.id ? (
              <Scrollable>{call.args}</Scrollable>
            ) : (
              <code class="faint one-line">{call.args}</code>
            ))}
          {call.child && call.child.calls.length > 0 && (
            <Calls {...props} calls={call.child.calls} />
          )}
        </li>
      ))}
    </ul>
  );
}
