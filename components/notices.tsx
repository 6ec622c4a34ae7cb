import { askAbout, askToRead } from '@/lib/ask';
import type { SessionProps } from '@/lib/backends/types';
import { t } from '@/lib/i18n';
import { duration, second } from '@/lib/time';
import type { ServerView } from '@/lib/watch/view';
import { Button, Buttons } from './button';
import { tickingNow } from './now';
import { troubleText } from './wording';

export function TroubleNotice({ server, onOpen }: { server: ServerView; onOpen?(): void }) {
  const { trouble, key } = server;
  if (!trouble) return null;
  const needsLogin = trouble.cause === 'signed-out' || trouble.cause === 'redirected';
  return (
    <div class="stack">
      <p>{troubleText(trouble)}</p>
      {trouble.detail && !needsLogin && <code class="faint one-line">{trouble.detail}</code>}
      <Buttons>
        {onOpen && (needsLogin || trouble.cause === 'needs-tab') && (
          <Button look="primary" onPress={onOpen}>
            {t(needsLogin ? 'action_sign_in' : 'action_open')}
          </Button>
        )}
        <Button onPress={() => askToRead(key)}>{t('action_retry')}</Button>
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
      <Button onPress={askAbout(server, session).cancelAutoStop}>
        {t('action_cancel_auto_stop')}
      </Button>
    </div>
  );
}
