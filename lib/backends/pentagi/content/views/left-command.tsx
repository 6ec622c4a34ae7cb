import { Button, Buttons } from '@/components/common/button';
import { CopyButton } from '@/components/common/copy-button';
import { ConfirmedButton } from '@/components/overlay/confirmed-button';
import { msg } from '@/lib/model/message';
import { commandOf } from '@/lib/model/sanitize';
import { runningActors, type SessionProps } from '@/lib/model/views';
import { commandsFor } from '@/lib/platform/commands';
import { t } from '@/lib/platform/i18n';
import { automationId, detailsOf, listProcesses } from '../../details';

/** No route ends a command, so after its stop the operator is told where to look for it. */
export function LeftCommand({ server, session }: SessionProps) {
  const { receipt, id } = session;
  const { container, status } = detailsOf(session);
  const mayGoOn = receipt?.remarks.some(({ key }) => key === 'pentagi_command_goes_on');
  if (!receipt || !mayGoOn || status === 'finished') return null;
  const { startAction, dismiss } = commandsFor(server, session);
  const command = receipt.call && commandOf(receipt.call);
  return (
    <div class="stack">
      <p>{t(container ? 'pentagi_look_in' : 'pentagi_look_in_container', container ?? '')}</p>
      {command && (
        <code class="one-line" title={command}>
          {command}
        </code>
      )}
      {container && (
        <div class="row">
          <pre class="fill">{listProcesses(container)}</pre>
          <CopyButton text={listProcesses(container)}>{t('pentagi_copy')}</CopyButton>
        </div>
      )}
      {runningActors(session).length > 0 && <p class="faint">{t('pentagi_finish_later')}</p>}
      <Buttons>
        {runningActors(session).length === 0 && (
          <ConfirmedButton
            isDestructive
            label={t('pentagi_action_finish')}
            confirm={msg('pentagi_confirm_finish', id)}
            onConfirmed={() =>
              startAction({ action: 'finish', sessionId: id, actorId: automationId })
            }
          />
        )}
        {!session.continueOffer && <Button onPress={dismiss}>{t('action_dismiss')}</Button>}
      </Buttons>
    </div>
  );
}
