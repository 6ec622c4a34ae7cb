import { promptAfter } from '@/lib/model/fault';
import { findActor } from '@/lib/model/snapshot';
import { whenText } from '@/lib/model/time';
import {
  type ActorView,
  type ContinueOfferView,
  continueRequest,
  type SessionProps,
} from '@/lib/model/views';
import { commandsFor } from '@/lib/platform/commands';
import { t, translate } from '@/lib/platform/i18n';
import { Button, Buttons } from './button';
import { useEditedPrompt } from './edited-prompt';
import { useModelPicker } from './model-picker';
import { usedText } from './totals';
import { actorName, earlyEndText, joined } from './wording';

interface Props extends SessionProps {
  about?: string;
  /** False where the pill or another note has one. */
  hasDismiss?: boolean;
}

function whyOf(actor: ActorView, { continueOffer, hasGivenUp }: SessionProps['session']) {
  const { earlyEnd, reason, until = 0 } = actor.diagnosis;
  if (!earlyEnd) return reason === 'over-budget' ? t('budget_stopped', usedText(actor)) : undefined;
  const { wait, isRepeat } = continueOffer ?? {};
  if (reason === 'limit')
    return t(wait?.isNamed ? 'limit_waiting' : 'limit_backing_off', whenText(until));
  if (isRepeat)
    return t(earlyEnd.refusal?.cause === 'account' ? 'end_account_again' : 'end_refused_again');
  const lifts = wait?.isNamed && wait.until > Date.now() && t('limit_lifts', whenText(wait.until));
  const gaveUp = hasGivenUp && t(wait ? 'limit_gave_up' : 'note_gave_up');
  return [earlyEndText(earlyEnd), lifts, gaveUp].filter(Boolean).join(' ');
}

function Offer(props: Props & { offer: ContinueOfferView; actor?: ActorView }) {
  const { server, session, offer, actor, about, hasDismiss } = props;
  const { startAction, dismiss, cancelAutoStop, waitOut } = commandsFor(server, session);
  const [edited, edit] = useEditedPrompt({ server: server.key, sessionId: session.id }, offer.id);
  const picker = useModelPicker(props);
  const { reason, earlyEnd } = actor?.diagnosis ?? {};
  const { wait, fault } = offer;
  const { model } = picker;
  const prompt = edited ?? translate(promptAfter(fault));
  const isWaiting = reason === 'limit';
  const mayWait = wait && !wait.isTooLong && wait.until > Date.now() && !isWaiting;
  const isHopeful =
    model || !earlyEnd?.refusal || (wait && !mayWait && !isWaiting && !wait.isTooLong);
  const label = model
    ? t('action_continue_with', model.name)
    : t(isWaiting || mayWait ? 'action_continue_now' : 'action_continue');
  return (
    <>
      {!isWaiting && (
        <label class="prompt">
          <span class="faint">{t('note_continue_with')}</span>
          <textarea
            rows={earlyEnd ? 2 : 4}
            value={prompt}
            // Or the countdown would send the unedited prompt from under the user's hands.
            onFocus={() => session.autoAction === 'continue' && cancelAutoStop(offer.actorId)}
            onInput={({ currentTarget }) => edit(currentTarget.value)}
          />
        </label>
      )}
      {picker.field}
      <Buttons>
        {mayWait && edited === undefined && (
          <Button
            look={model ? undefined : 'primary'}
            about={about}
            onPress={() => waitOut(offer.id)}
          >
            {t('action_wait_out', whenText(wait.until))}
          </Button>
        )}
        <Button
          look={isHopeful ? 'primary' : undefined}
          about={about}
          disabled={!prompt.trim()}
          onPress={() => startAction({ ...continueRequest(session, offer, prompt), model })}
        >
          {joined(label, actorName(session, offer.actorId))}
        </Button>
        {isWaiting && (
          <Button about={about} onPress={() => cancelAutoStop(offer.actorId)}>
            {t('action_cancel')}
          </Button>
        )}
        {hasDismiss && !isWaiting && (
          <Button about={about} onPress={dismiss}>
            {t('action_dismiss')}
          </Button>
        )}
        {fault.kind !== 'over-budget' && earlyEnd && picker.button}
      </Buttons>
    </>
  );
}

/** Why a run ended early, and the prompt that would get it going again, or why there is none. */
export function ContinueNotice({ hasDismiss = true, ...props }: Props) {
  const { server, session, about } = props;
  const { continueOffer, failedRun, journal, failure, keptStopped, receipt } = session;
  const stoppedFault =
    receipt?.fault && receipt.outcome === 'settled' ? receipt.request : undefined;
  const actor = findActor(session, (continueOffer ?? failedRun ?? stoppedFault)?.actorId);
  const offer = failure || keptStopped || receipt?.consent ? undefined : continueOffer;
  const whyNot =
    failure || keptStopped || actor?.phase === 'running' ? undefined : actor?.cannotContinue;
  const why = actor && whyOf(actor, session);
  if (journal || !(offer || why || whyNot)) return null;

  const name = actorName(session, actor?.id);
  const said = actor?.diagnosis.earlyEnd?.message;
  return (
    <div class="stack continue">
      {why && (
        <p role="status">
          {name && <strong>{t('sentence', name)} </strong>}
          {why}
        </p>
      )}
      {said && <code class="faint said">{said}</code>}
      {session.hasGivenUp && !why && <p>{t('note_gave_up')}</p>}
      {whyNot && <p>{translate(whyNot)}</p>}
      {offer && <Offer key={offer.id} {...props} {...{ offer, actor, hasDismiss }} />}
      {/* A run that simply failed has a note of its own, with Dismiss. */}
      {!offer && hasDismiss && (why || !failedRun) && (
        <Buttons>
          <Button about={about} onPress={commandsFor(server, session).dismiss}>
            {t('action_dismiss')}
          </Button>
        </Buttons>
      )}
    </div>
  );
}
