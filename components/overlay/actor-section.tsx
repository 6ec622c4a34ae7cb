import type { Offer } from '@/lib/model/snapshot';
import type { SessionProps } from '@/lib/model/views';
import { type ActorView, requestFor } from '@/lib/model/views';
import { commandsFor } from '@/lib/platform/commands';
import { t, translate } from '@/lib/platform/i18n';
import { FollowButton, willTellText } from '../common/action-buttons';
import { ActionButton, Buttons } from '../common/button';
import { tickingNow } from '../common/now';
import { Scrollable } from '../common/receipt';
import { StateIcon } from '../common/state-icon';
import { TotalsDetails } from '../common/totals';
import { actorName, diagnosisName, explanationOf, summaryOf, tallyOf } from '../common/wording';
import { Calls } from './calls';
import { ConfirmedButton } from './confirmed-button';

type Props = SessionProps & { actor: ActorView };

export const OfferButton = ({ server, session, actor, offer }: Props & { offer: Offer }) => (
  <ConfirmedButton
    label={translate(offer.label)}
    confirm={offer.confirm}
    onConfirmed={() =>
      commandsFor(server, session).startAction(requestFor(offer.action, session, actor))
    }
  />
);

function ActorHead({ server, session, actor }: Props) {
  const diagnosis = session.state === 'offline' ? { state: session.state } : actor.diagnosis;
  const { state } = diagnosis;
  const name = translate(actor.name ?? session.title);
  const stop = () => commandsFor(server, session).startAction(requestFor('stop', session, actor));
  return (
    <>
      <div class="row" data-tone={state}>
        <StateIcon state={state} />
        <h3 class="one-line">{name}</h3>
        <span class="state-name fill">{diagnosisName(diagnosis)}</span>
        {actor.phase === 'running' && !session.journal && (
          <ActionButton about={name} onPress={stop}>
            {t('action_stop')}
          </ActionButton>
        )}
      </div>
      {state === 'waiting' && <p class="faint">{summaryOf(actor, tickingNow)}</p>}
    </>
  );
}

/** One actor in the card: what it waits for, and what can be done about it. */
export function ActorSection(props: Props) {
  const { server, session, actor } = props;
  // A note shows runs that spin, whether or not the card is open.
  const spins = actor.diagnosis.loop?.kind === 'runs';
  const loop = spins ? undefined : actor.diagnosis.loop;
  // Advice to use Force stop is out of place while one runs, or beside its receipt.
  const wasTried =
    actor.diagnosis.reason === 'stop-ignored' && (session.journal || session.receipt);
  // A loop's own calls come and go too fast to be read.
  const isChurning = (loop?.kind === 'calls' || loop?.kind === 'failing') && !actor.diagnosis.call;
  const sample = loop?.sample || (loop?.kind === 'text' && t('loop_blank'));
  const isOffline = session.state === 'offline';
  const explanation = wasTried || isOffline || spins ? undefined : explanationOf(actor);
  // Those with a warning stand above the pill.
  const offers =
    session.journal || isOffline ? [] : (actor.offers?.filter(({ warning }) => !warning) ?? []);
  return (
    <section class="stack" data-actor={actor.id}>
      {session.actors.length > 1 && <ActorHead {...props} />}
      {explanation && <p>{explanation}</p>}
      {loop && (
        <figure class="output">
          <figcaption class="faint">{tallyOf(loop)}</figcaption>
          {sample && <Scrollable>{sample}</Scrollable>}
        </figure>
      )}
      {actor.notes?.map((note) => (
        <p key={note.key}>{translate(note)}</p>
      ))}
      {actor.calls.length > 0 && !isChurning && <Calls {...props} calls={actor.calls} />}
      <TotalsDetails actor={actor} />
      {offers.length > 0 && (
        <Buttons>
          {offers.map((offer) => (
            <OfferButton key={offer.action} {...props} offer={offer} />
          ))}
        </Buttons>
      )}
      {actor.phase === 'running' && !session.journal && (
        <div class="row">
          <FollowButton {...props} about={actorName(session, actor.id)} />
          {session.tellWhenDone === actor.id && <p class="faint fill">{willTellText(server)}</p>}
        </div>
      )}
    </section>
  );
}
