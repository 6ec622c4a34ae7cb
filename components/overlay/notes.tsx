import type { PageState } from '@/lib/content/page-state';
import { findActor } from '@/lib/model/snapshot';
import type { SessionProps } from '@/lib/model/views';
import { commandsFor } from '@/lib/platform/commands';
import { stateName, t, translate } from '@/lib/platform/i18n';
import { Button, Buttons } from '../common/button';
import { AutoStopNotice } from '../common/notices';
import { remarksOf, Scrollable } from '../common/receipt';
import { headlineOf } from '../common/wording';
import { OfferButton } from './actor-section';
import { isRecent } from './status';

// What must be seen whether or not the card is open.

export function PageNotes({ state }: { state: PageState }) {
  const prompts = state.unplacedPrompts.value;
  return (
    <>
      {state.isStale.value && (
        <div class="row">
          <p class="fill">{t('note_stale')}</p>
          <Button onPress={() => location.reload()}>{t('action_reload')}</Button>
        </div>
      )}
      {prompts.length > 0 && (
        <div class="stack">
          <p>{t('note_prompts')}</p>
          <Scrollable>{prompts.join('\n\n')}</Scrollable>
          <Buttons>
            <Button onPress={() => (state.unplacedPrompts.value = [])}>
              {t('action_dismiss')}
            </Button>
          </Buttons>
        </div>
      )}
    </>
  );
}

function ReceiptNote({ session: { receipt }, isInPill }: SessionProps & { isInPill: boolean }) {
  if (!receipt || !isRecent(receipt)) return null;
  const remarks = remarksOf(receipt).join(' ');
  if (isInPill) return remarks ? <p>{remarks}</p> : null;
  return (
    <p>
      <strong>{t('sentence', headlineOf(receipt))}</strong> {remarks}
    </p>
  );
}

function FollowedEnd({ server, session }: SessionProps) {
  const actor = findActor(session, session.followedEnd?.actorId);
  if (!actor) return null;
  return (
    <div class="row">
      <p class="fill" role="status">
        {t('note_followed_end', stateName(actor.diagnosis.state))}
      </p>
      <Button onPress={commandsFor(server, session).dismiss}>{t('action_dismiss')}</Button>
    </div>
  );
}

export function SessionNotes({
  isOpen,
  isInPill,
  ...props
}: SessionProps & { isOpen: boolean; isInPill: boolean }) {
  const { actors, journal } = props.session;
  const warnings = actors.flatMap((actor) =>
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
  return (
    <>
      {!isOpen && <ReceiptNote {...props} isInPill={isInPill} />}
      <FollowedEnd {...props} />
      <AutoStopNotice {...props} />
      {!journal && warnings}
    </>
  );
}
