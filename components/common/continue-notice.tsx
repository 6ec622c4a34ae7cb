import { promptAfter } from '@/lib/model/fault';
import { findActor } from '@/lib/model/snapshot';
import { continueRequest, type SessionProps } from '@/lib/model/views';
import { commandsFor } from '@/lib/platform/commands';
import { t, translate } from '@/lib/platform/i18n';
import { Button, Buttons } from './button';
import { useEditedPrompt } from './edited-prompt';
import { usedText } from './totals';
import { actorName, earlyEndText, joined } from './wording';

interface Props extends SessionProps {
  about?: string;
  /** False where the pill or another note has one. */
  hasDismiss?: boolean;
}

/** Why a run ended early, and the prompt that would get it going again, or why there is none. */
export function ContinueNotice({ server, session, about, hasDismiss = true }: Props) {
  const { continueOffer, failedRun, journal, failure, keptStopped, receipt } = session;
  const stoppedFault =
    receipt?.fault && receipt.outcome === 'settled' ? receipt.request : undefined;
  const actor = findActor(session, (continueOffer ?? failedRun ?? stoppedFault)?.actorId);
  const { earlyEnd } = actor?.diagnosis ?? {};
  const offer = failure || keptStopped || receipt?.consent ? undefined : continueOffer;
  const whyNot =
    failure || keptStopped || actor?.phase === 'running' ? undefined : actor?.cannotContinue;
  const [edited, edit] = useEditedPrompt({ server: server.key, sessionId: session.id }, offer?.id);
  const why = earlyEnd
    ? earlyEndText(earlyEnd)
    : actor?.diagnosis.reason === 'over-budget' && t('budget_stopped', usedText(actor));
  if (journal || !(offer || why || whyNot)) return null;

  const { startAction, dismiss, cancelAutoStop } = commandsFor(server, session);
  const name = actorName(session, actor?.id);
  const prompt = offer && (edited ?? translate(promptAfter(offer.fault)));
  return (
    <div class="stack continue">
      {why && (
        <p role="status">
          {name && <strong>{t('sentence', name)} </strong>}
          {why}
        </p>
      )}
      {earlyEnd?.message && <code class="faint said">{earlyEnd.message}</code>}
      {session.hasGivenUp && <p>{t('note_gave_up')}</p>}
      {whyNot && <p>{translate(whyNot)}</p>}
      {offer && (
        <label class="prompt">
          <span class="faint">{t('note_continue_with')}</span>
          <textarea
            rows={why ? 2 : 4}
            value={prompt}
            // Or the countdown would send the unedited prompt from under the user's hands.
            onFocus={() => session.autoAction === 'continue' && cancelAutoStop()}
            onInput={({ currentTarget }) => edit(currentTarget.value)}
          />
        </label>
      )}
      <Buttons>
        {offer && (
          <Button
            look={earlyEnd?.kind === 'refused' && !earlyEnd.mayPass ? undefined : 'primary'}
            about={about}
            disabled={!prompt?.trim()}
            onPress={() => startAction(continueRequest(session, offer, prompt ?? ''))}
          >
            {joined(t('action_continue'), name)}
          </Button>
        )}
        {hasDismiss && (
          <Button about={about} onPress={dismiss}>
            {t('action_dismiss')}
          </Button>
        )}
      </Buttons>
    </div>
  );
}
