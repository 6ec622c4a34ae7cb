import { Button } from '@/components/common/button';
import { requestFor, type SessionProps, worstActor } from '@/lib/model/views';
import { commandsFor } from '@/lib/platform/commands';
import { t } from '@/lib/platform/i18n';

/** Only a task's first stop reaches it. If a tool swallows that one, the page waits for ever. */
export function FreePage({ server, session }: SessionProps) {
  const actor = worstActor(session);
  const { journal, receipt } = session;
  if (journal || actor.diagnosis.reason !== 'stop-ignored') return null;
  if (receipt?.request.action === 'free-page' && receipt.outcome === 'settled') return null;
  const free = () =>
    commandsFor(server, session).startAction(requestFor('free-page', session, actor));
  return (
    <div class="row">
      <p class="fill">{t('webui_offer_free')}</p>
      <Button onPress={free}>{t('webui_action_free')}</Button>
    </div>
  );
}
