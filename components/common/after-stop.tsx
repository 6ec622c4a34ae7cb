import type { Leftover } from '@/lib/model/action';
import type { SessionProps } from '@/lib/model/views';
import { commandsFor } from '@/lib/platform/commands';
import { t } from '@/lib/platform/i18n';
import { Button, Buttons } from './button';
import { Scrollable } from './receipt';
import { actorName } from './wording';

// What a stop may leave to decide: things that go on, and a run that starts again.

export function LeftoversNotice(props: SessionProps) {
  const { leftovers, request } = props.session.receipt ?? {};
  if (!leftovers || !request) return null;
  const { dismiss } = commandsFor(props.server, props.session);
  return <Leftovers {...props} actorId={request.actorId} leftovers={leftovers} onLeave={dismiss} />;
}

interface LeftoversProps extends SessionProps {
  actorId: string;
  leftovers: Leftover[];
  onLeave(): Promise<unknown>;
}

export function Leftovers({ server, session, actorId, leftovers, onLeave }: LeftoversProps) {
  const { startAction } = commandsFor(server, session);
  const end = (chosen: Leftover[]) => () =>
    startAction({
      action: 'end',
      sessionId: session.id,
      actorId,
      targets: chosen.map(({ id }) => id),
    });
  const processes = leftovers.filter(({ kind }) => kind === 'process');
  const background = leftovers.filter(({ kind }) => kind !== 'process');
  return (
    <div class="stack leftovers">
      <p role="status">{t('note_leftovers')}</p>
      <ul class="stack">
        {[...processes, ...background].map((one) => (
          <li key={one.id} class="row">
            <span class="faint">{t(`leftover_${one.kind}`)}</span>
            <code class="fill" title={one.name}>
              {one.name}
            </code>
            {one.kind === 'process' && (
              <Button about={one.name} onPress={end([one])}>
                {t('action_end_process')}
              </Button>
            )}
          </li>
        ))}
      </ul>
      <Buttons>
        {background.length > 0 && (
          <Button onPress={end(background)}>{t('action_stop_them')}</Button>
        )}
        <Button onPress={onLeave}>{t('action_leave_running')}</Button>
      </Buttons>
    </div>
  );
}

export function RestartNotice({ server, session }: SessionProps) {
  const { restart, keptStopped } = session;
  const ask = commandsFor(server, session);
  const spinning = session.actors.find(({ diagnosis }) => diagnosis.loop?.kind === 'runs');
  const actorId = (keptStopped ?? restart)?.actorId ?? spinning?.id;
  const name = actorName(session, actorId);
  const whom = name && <strong>{t('sentence', name)} </strong>;
  if (keptStopped) {
    return (
      <div class="row">
        <p class="fill" role="status">
          {whom}
          {t('note_held')}
        </p>
        <Button onPress={() => ask.keepStopped()}>{t('action_release')}</Button>
      </div>
    );
  }
  if (actorId === undefined) return null;
  const restartKey = restart?.wasRefused ? 'note_restart_refused' : 'note_restarted';
  return (
    <div class="stack">
      <p role="status">
        {whom}
        {t(spinning ? 'why_loop_runs' : restartKey)}
      </p>
      {spinning && <Scrollable>{spinning.loop?.sample || t('loop_blank')}</Scrollable>}
      <Buttons>
        <Button look="primary" onPress={() => ask.keepStopped(actorId)}>
          {t('action_keep_stopped')}
        </Button>
        {spinning ? (
          <Button onPress={() => ask.keepWaiting(actorId)}>{t('action_keep_waiting')}</Button>
        ) : (
          <Button onPress={ask.dismiss}>{t('action_dismiss')}</Button>
        )}
      </Buttons>
    </div>
  );
}
