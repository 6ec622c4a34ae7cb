import { Button } from '@/components/common/button';
import { reloadWithDraft } from '@/lib/content/keep-draft';
import type { SessionProps } from '@/lib/model/views';
import { commandsFor } from '@/lib/platform/commands';
import { t } from '@/lib/platform/i18n';

/** pi-web reads an idle session's transcript only when it opens it. */
export function ReloadAfterRepair({ server, session }: SessionProps) {
  const { receipt } = session;
  const wasRepaired = receipt?.request.action === 'repair' && receipt.outcome === 'settled';
  if (!wasRepaired || receipt.endedAt < performance.timeOrigin) return null;
  return (
    <div class="row">
      <p class="fill">{t('pi_reload_after_repair')}</p>
      <Button onPress={reloadWithDraft}>{t('action_reload')}</Button>
      <Button onPress={commandsFor(server, session).dismiss}>{t('action_dismiss')}</Button>
    </div>
  );
}
