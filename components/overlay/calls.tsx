import { skipNote } from '@/lib/model/fault';
import type { Call } from '@/lib/model/snapshot';
import { duration } from '@/lib/model/time';
import { type ActorView, requestFor, type SessionProps, type SessionView } from '@/lib/model/views';
import { commandsFor } from '@/lib/platform/commands';
import { t, translate } from '@/lib/platform/i18n';
import { tickingNow } from '../common/now';
import { Scrollable } from '../common/receipt';
import { joined, limitOf, vitalsOf } from '../common/wording';
import { ConfirmedButton } from './confirmed-button';
import { Slots, useHover } from './slots';

type Props = SessionProps & { actor: ActorView };

/** Not while an action runs or the session is offline, when its calls may be out of date. */
const isLive = ({ state }: SessionView) => state !== 'stopping' && state !== 'offline';

export const canSkip = (session: SessionView, actor: ActorView, call: Pick<Call, 'skip'>) =>
  call.skip !== undefined && actor.phase === 'running' && isLive(session);

export function SkipButton({
  server,
  session,
  actor,
  call,
}: Props & { call: Omit<Call, 'child'> }) {
  const note = skipNote(actor.diagnosis, call.id);
  const input = note && translate(note);
  const request = { ...requestFor('skip', session, actor), callId: call.id, input };
  return (
    <ConfirmedButton
      key={call.id}
      label={t('action_skip')}
      about={call.tool}
      confirm={call.skip?.confirm}
      onConfirmed={() => commandsFor(server, session).startAction(request)}
    />
  );
}

function CallRow({ call, ...props }: Props & { call: Call }) {
  const { session, actor } = props;
  const isBlocker = call.id === actor.diagnosis.call?.id;
  const isTimed = actor.phase === 'running' && session.state !== 'offline';
  return (
    <div class="call stack">
      <div class="row call-head">
        <code class="tool one-line">{call.tool}</code>
        <span class="faint fill">
          {isTimed &&
            joined(
              duration(tickingNow() - call.startedAt),
              isBlocker && limitOf(actor, tickingNow),
            )}
        </span>
        {canSkip(session, actor, call) && <SkipButton {...props} call={call} />}
      </div>
      {call.args &&
        (isBlocker ? (
          <Scrollable>{call.args}</Scrollable>
        ) : (
          <code class="faint one-line">{call.args}</code>
        ))}
      {isBlocker && call.output && (
        <figure class="output">
          <figcaption class="faint">{t('card_output')}</figcaption>
          <Scrollable>{call.output}</Scrollable>
        </figure>
      )}
      {isBlocker && isTimed && call.vitals && (
        <p class="vitals">{vitalsOf(actor.diagnosis, tickingNow())}</p>
      )}
      {call.child && call.child.calls.length > 0 && <Calls {...props} calls={call.child.calls} />}
    </div>
  );
}

/** The calls that have no result yet, with their subagents' below them. */
export function Calls({ calls, ...props }: Props & { calls: Call[] }) {
  const [isHovered, hoverListeners] = useHover();
  return (
    <div class="calls" {...hoverListeners}>
      <Slots class="stack" isHeld={isHovered}>
        {calls.map((call) => (
          <CallRow key={call.id} {...props} call={call} />
        ))}
      </Slots>
    </div>
  );
}
