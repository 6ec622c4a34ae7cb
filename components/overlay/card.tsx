import type { BackendPage } from '@/lib/content/backend';
import type { SessionProps } from '@/lib/model/views';
import { t } from '@/lib/platform/i18n';
import { CompanionNotice } from '../common/companion-notice';
import { ConsentRequest, remarksOf, Steps } from '../common/receipt';
import { receiptTitle, statusName } from '../common/wording';
import { ActorSection } from './actor-section';

function Outcome(props: SessionProps) {
  const { session } = props;
  const { journal, receipt } = session;
  if (journal) {
    return (
      <section class="stack">
        <h3>{statusName(session)}</h3>
        {journal.steps.length > 0 && <Steps steps={journal.steps} />}
      </section>
    );
  }
  if (!receipt) return null;
  const remarks = remarksOf(receipt, { isOffline: session.state === 'offline', listsSteps: true });
  return (
    <section class="stack">
      <h3>{receiptTitle(session, receipt)}</h3>
      {receipt.consent && <ConsentRequest {...props} consent={receipt.consent} />}
      {remarks.length > 0 && <p>{remarks.join(' ')}</p>}
      {!receipt.consent && receipt.steps.length > 0 && <Steps steps={receipt.steps} />}
    </section>
  );
}

type Props = SessionProps & { page: BackendPage; floats: boolean; onClose(): void };

export function Card({ page: { Details }, floats, onClose, ...props }: Props) {
  const { title, actors, receipt } = props.session;
  return (
    <div class="card" data-floats={floats || undefined}>
      <div class="card-head row">
        <span class="faint fill one-line">{title}</span>
        <button type="button" class="close" aria-label={t('card_close')} onClick={onClose}>
          <svg class="icon" viewBox="0 0 16 16" aria-hidden="true">
            <path d="M4 4l8 8M12 4l-8 8" />
          </svg>
        </button>
      </div>
      <div class="card-body">
        <Outcome {...props} />
        {/* A request for consent stands alone, so that nothing can shift its buttons. */}
        {!receipt?.consent && (
          <>
            <CompanionNotice server={props.server} />
            {actors.map((actor) => (
              <ActorSection key={actor.id} {...props} actor={actor} />
            ))}
            {Details && <Details {...props} />}
          </>
        )}
      </div>
    </div>
  );
}
