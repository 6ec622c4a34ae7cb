import { duration, second } from '@/lib/model/time';
import type { ServerView, SessionProps } from '@/lib/model/views';
import { commandsFor, requestPoll } from '@/lib/platform/commands';
import { t } from '@/lib/platform/i18n';
import { Button, Buttons } from './button';
import { tickingNow } from './now';
import { failureText } from './wording';

export function FailureNotice({ server, onOpen }: { server: ServerView; onOpen?(): void }) {
  const { failure, key } = server;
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
      </Buttons>
    </div>
  );
}

export function AutoStopNotice({ server, session }: SessionProps) {
  if (session.autoStopAt === undefined) return null;
  return (
    <div class="row">
      <span class="fill">
        {t('auto_stop_in', duration(session.autoStopAt - tickingNow() + second - 1))}
      </span>
      <Button onPress={commandsFor(server, session).cancelAutoStop}>
        {t('action_cancel_auto_stop')}
      </Button>
    </div>
  );
}
