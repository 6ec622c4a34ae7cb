import { useState } from 'preact/hooks';
import { type Failure, failureOf } from '@/lib/model/failure';
import type { ServerView } from '@/lib/model/views';
import { sendWithRetry } from '@/lib/platform/commands';
import { failureText, t, translate } from '@/lib/platform/i18n';
import { Button, Buttons } from './button';

/** Says that the server's companion is not Unstick's own version, and updates an older one. */
export function CompanionNotice({ server }: { server: ServerView }) {
  const [isBusy, setBusy] = useState(false);
  const [failure, setFailure] = useState<Failure>();
  const { key, companionNotice: notice } = server;
  if (!notice || server.failure) return null;

  async function update() {
    if (isBusy) return;
    setBusy(true);
    setFailure(await sendWithRetry('updateCompanion', { server: key }).catch(failureOf));
    setBusy(false);
  }
  return (
    <section class="stack">
      <p>{translate(notice.text)}</p>
      {notice.offersUpdate && (
        <Buttons>
          <Button onPress={update}>
            {t(isBusy ? 'doing_update_companion' : 'action_update_companion')}
          </Button>
        </Buttons>
      )}
      {failure && !isBusy && (
        <p role="alert">
          {t('note_companion_not_updated')} {failureText(failure)}
        </p>
      )}
    </section>
  );
}
