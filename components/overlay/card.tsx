import type { BackendPage } from '@/lib/content/backend';
import type { SessionProps, TimelineEntry } from '@/lib/model/views';
import { stateName, t } from '@/lib/platform/i18n';
import { ConsentRequest, remarksOf, Steps } from '../common/receipt';
import { headlineOf, joined } from '../common/wording';
import { ActorSection } from './actor-section';

const momentsShown = 4;

const Timeline = ({ moments }: { moments: TimelineEntry[] }) => (
  <ol class="timeline faint" aria-label={t('card_timeline')}>
    {moments.slice(-momentsShown).map(({ at, state, tool }) => (
      <li key={`${at} ${state} ${tool}`} class="row">
        <time>{new Date(at).toLocaleTimeString([], { hourCycle: 'h23' })}</time>
        <span class="one-line">{joined(stateName(state), tool)}</span>
      </li>
    ))}
  </ol>
);

function Outcome(props: SessionProps) {
  const { journal, receipt } = props.session;
  if (journal)
    return (
      <section>
        <Steps steps={journal.steps} />
      </section>
    );
  if (!receipt) return null;
  return (
    <section class="stack">
      <h3>{headlineOf(receipt)}</h3>
      {receipt.consent && <ConsentRequest {...props} consent={receipt.consent} />}
      {remarksOf(receipt).map((remark) => (
        <p key={remark}>{remark}</p>
      ))}
      {!receipt.consent && receipt.steps.length > 0 && <Steps steps={receipt.steps} />}
    </section>
  );
}

export function Card({ page: { Details }, ...props }: SessionProps & { page: BackendPage }) {
  const { actors, timeline, receipt } = props.session;
  return (
    <div class="card" id="card">
      <Outcome {...props} />
      {actors.map((actor) => (
        <ActorSection key={actor.id} {...props} actor={actor} />
      ))}
      {Details && <Details {...props} />}
      {timeline.length > 0 && !receipt?.consent && (
        <section>
          <Timeline moments={timeline} />
        </section>
      )}
    </div>
  );
}
