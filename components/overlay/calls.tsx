import type { Call } from '@/lib/model/snapshot';
import { duration } from '@/lib/model/time';
import type { SessionProps } from '@/lib/model/views';
import { type ActorView, requestFor } from '@/lib/model/views';
import { commandsFor } from '@/lib/platform/commands';
import { t } from '@/lib/platform/i18n';
import { tickingNow } from '../common/now';
import { Scrollable } from '../common/receipt';
import { ConfirmedButton } from './confirmed-button';

type Props = SessionProps & { actor: ActorView };

export function SkipButton({
  server,
  session,
  actor,
  call,
}: Props & { call: Omit<Call, 'child'> }) {
  if (!call.skip || actor.phase !== 'running' || session.journal) return null;
  const request = { ...requestFor('skip', session, actor), callId: call.id };
  return (
    <ConfirmedButton
      key={call.id}
      label={t('action_skip')}
      about={call.tool}
      confirm={call.skip.confirm}
      onConfirmed={() => commandsFor(server, session).startAction(request)}
    />
  );
}

/** The calls that are out, with their subagents' below them. */
export function Calls({ calls, ...props }: Props & { calls: Call[] }) {
  const { diagnosis, phase } = props.actor;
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
            (call.id === diagnosis.call?.id ? (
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
