import type { Failure } from '@/lib/model/failure';
import { duration, second } from '@/lib/model/time';
import type { ServerView, SessionProps } from '@/lib/model/views';
import { commandsFor, requestPoll, sendWithRetry } from '@/lib/platform/commands';
import { failureText, t } from '@/lib/platform/i18n';
import { Button, Buttons } from './button';
import { tickingNow } from './now';

interface FailureProps {
  server: ServerView;
  /** One session's own failure. The default is the server's. */
  failure?: Failure;
  onOpen?(): void;
}

/** Why a server or a session can't be read, and what to do about it. */
export function FailureNotice({ server, failure = server.failure, onOpen }: FailureProps) {
  const { key } = server;
  if (!failure) return null;
  const needsLogin = failure.cause === 'signed-out' || failure.cause === 'redirected';
  return (
    <div class="stack">
      <p>{failureText(failure)}</p>
      {failure.detail && !needsLogin && <code class="faint one-line">{failure.detail}</code>}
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

export function AutoStopNotice({ server, session }: SessionProps) {
  if (session.isAutoStopCapped) return <p>{t('note_auto_stop_capped')}</p>;
  const { autoStopAt, autoAction } = session;
  if (autoStopAt === undefined || !autoAction) return null;
  return (
    <div class="row">
      <span class="fill">
        {t(`auto_${autoAction}_in`, duration(autoStopAt - tickingNow() + second - 1))}
      </span>
      <Button onPress={commandsFor(server, session).cancelAutoStop}>
        {t(autoAction === 'stop' ? 'action_cancel_auto_stop' : 'action_cancel')}
      </Button>
    </div>
  );
}
