import { rescuesPerHour } from '@/lib/model/action';
import type { Failure } from '@/lib/model/failure';
import { duration, second } from '@/lib/model/time';
import { runningActors, type ServerView, type SessionProps } from '@/lib/model/views';
import { commandsFor, requestPoll, sendWithRetry } from '@/lib/platform/commands';
import { failureDetail, failureText, t } from '@/lib/platform/i18n';
import { Button, Buttons } from './button';
import { tickingNow } from './now';

interface FailureProps {
  server: ServerView;
  /** One session's own failure. The default is the server's. */
  failure?: Failure;
  /** What ran at the time, where the page knows better than the last reading. */
  tool?: string;
  onOpen?(): void;
}

/** Why a server or a session can't be read, and what to do about it. */
export function FailureNotice({ server, failure = server.failure, tool, onOpen }: FailureProps) {
  const { key } = server;
  if (!failure) return null;
  const needsLogin = failure.cause === 'signed-out' || failure.cause === 'redirected';
  const detail = !needsLogin && failureDetail(failure);
  const calls = server.sessions.flatMap(runningActors).flatMap((actor) => actor.calls);
  const suspects = tool ?? [...new Set(calls.map((call) => call.tool))].slice(0, 3).join(', ');
  const isFrozen = server.failure?.cause === 'no-answer' && suspects;
  return (
    <div class="stack">
      <p>
        {failureText(failure)} {isFrozen && t('note_froze_in', suspects)}
      </p>
      {detail && <code class="faint one-line">{detail}</code>}
      <Buttons>
        {onOpen && (needsLogin || failure.cause === 'needs-tab') && (
          <Button look="primary" onPress={onOpen}>
            {t(needsLogin ? 'action_sign_in' : 'action_open')}
          </Button>
        )}
        <Button onPress={() => requestPoll(key)}>{t('action_retry')}</Button>
        {server.failure && server.wasBusy && (
          <Button onPress={() => sendWithRetry('dismissOutage', { server: key })}>
            {t('action_dismiss')}
          </Button>
        )}
      </Buttons>
    </div>
  );
}

/** `Auto-stop in 1:20` */
export const countdownOf = ({ autoStopAt, autoAction }: SessionProps['session']) =>
  autoAction && t(`auto_${autoAction}_in`, duration((autoStopAt ?? 0) - tickingNow() + second - 1));

export function AutoStopNotice({ server, session }: SessionProps) {
  const [countdown, { autoAction, autoActorId, isAutoStopCapped }] = [
    countdownOf(session),
    session,
  ];
  const capped = isAutoStopCapped && t('auto_stop_capped', rescuesPerHour);
  if (!countdown || autoActorId === undefined) return capped ? <p>{capped}</p> : null;
  return (
    <div class="row">
      <span class="fill">{capped ? `${t('sentence', countdown)} ${capped}` : countdown}</span>
      <Button onPress={() => commandsFor(server, session).cancelAutoStop(autoActorId)}>
        {t(autoAction === 'stop' ? 'action_cancel_auto_stop' : 'action_cancel')}
      </Button>
    </div>
  );
}
