import type { ComponentChildren } from 'preact';
import { reloadWithDraft } from '@/lib/content/keep-draft';
import type { PageState } from '@/lib/content/page-state';
import { findActor } from '@/lib/model/snapshot';
import type { SessionProps } from '@/lib/model/views';
import { commandsFor } from '@/lib/platform/commands';
import { stateName, t, translate } from '@/lib/platform/i18n';
import { LeftoversNotice, RestartNotice } from '../common/after-stop';
import { Button, Buttons } from '../common/button';
import { ContinueNotice } from '../common/continue-notice';
import { AutoStopNotice } from '../common/notices';
import { remarksOf, Scrollable } from '../common/receipt';
import { StopWarnings } from '../common/stop-warnings';
import { BudgetNotice } from '../common/totals';
import { actorName, receiptTitle } from '../common/wording';
import { OfferButton } from './actor-section';
import { LastStopNote } from './last-stop';
import { isNews } from './status';

// What must be seen whether or not the card is open.

export function PageNotes({ state }: { state: PageState }) {
  const { value: prompts } = state.unplacedPrompts;
  const dismissPrompts = () => {
    const [server, session] = [state.server.peek(), state.session.peek()];
    return server && session && commandsFor(server, session).confirmPrompts(prompts);
  };
  return (
    <>
      {state.isStale.value && (
        <div class="row">
          <p class="fill">{t('note_stale')}</p>
          <Button onPress={reloadWithDraft}>{t('action_reload')}</Button>
        </div>
      )}
      {prompts.length > 0 && (
        <div class="stack prompts">
          <p>{t('note_prompts')}</p>
          <Scrollable>{prompts.join('\n\n')}</Scrollable>
          <Buttons>
            <Button onPress={dismissPrompts}>{t('action_dismiss')}</Button>
          </Buttons>
        </div>
      )}
    </>
  );
}

function ReceiptNote({ session, isInPill }: SessionProps & { isInPill: boolean }) {
  const { receipt, state } = session;
  const isOffline = state === 'offline';
  // Offline, it is all that the user has to go by.
  if (!receipt || !(isOffline || isNews(receipt))) return null;
  const remarks = remarksOf(receipt, { isOffline }).join(' ');
  if (isInPill || session.failedRun?.isOverBudget) return remarks ? <p>{remarks}</p> : null;
  return (
    <p>
      <strong>{t('sentence', receiptTitle(session, receipt))}</strong> {remarks}
    </p>
  );
}

/** A run that failed, or one whose end the user asked to be told of. */
function RunEndNote({ server, session }: SessionProps) {
  const actor = findActor(session, (session.failedRun ?? session.awaitedEnd)?.actorId);
  if (!actor || actor.diagnosis.earlyEnd || session.failedRun?.isOverBudget) return null;
  const { state } = actor.diagnosis;
  const name = actorName(session, actor.id);
  const hasEndedWell = state === 'idle' || state === 'finished';
  return (
    <div class="row">
      <p class="fill" role="status">
        {name && <strong>{t('sentence', name)} </strong>}
        {session.failedRun
          ? t('note_failed_run')
          : t(hasEndedWell ? 'note_followed_end_well' : 'note_followed_end', stateName(state))}
      </p>
      <Button onPress={commandsFor(server, session).dismiss}>{t('action_dismiss')}</Button>
    </div>
  );
}

const OfferWarnings = (props: SessionProps) =>
  props.session.actors.flatMap((actor) =>
    (actor.offers ?? []).map(
      (offer) =>
        offer.warning && (
          <div key={`${actor.id} ${offer.action}`} class="row offer">
            <p class="fill">{translate(offer.warning)}</p>
            <OfferButton {...props} actor={actor} offer={offer} />
          </div>
        ),
    ),
  );

interface Props extends SessionProps {
  isOpen: boolean;
  /** The pill has the receipt's headline. */
  isInPill: boolean;
  showsOffers: boolean;
  /** The backend's own notice. */
  children: ComponentChildren;
}

export const SessionNotes = ({ isOpen, isInPill, showsOffers, children, ...props }: Props) => (
  <>
    {!isOpen && <ReceiptNote {...props} isInPill={isInPill} />}
    <LeftoversNotice {...props} />
    {props.session.actors.map((actor) => (
      <LastStopNote key={actor.id} {...props} actor={actor} />
    ))}
    <RestartNotice {...props} />
    <BudgetNotice {...props} />
    <RunEndNote {...props} />
    {children}
    <ContinueNotice
      {...props}
      hasDismiss={props.session.state !== 'interrupted' && !props.session.restart}
    />
    <AutoStopNotice {...props} />
    <StopWarnings {...props} />
    {showsOffers && !props.session.journal && <OfferWarnings {...props} />}
  </>
);
