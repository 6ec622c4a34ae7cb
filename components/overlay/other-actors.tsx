import type { BackendPage } from '@/lib/content/backend';
import type { State } from '@/lib/model/states';
import type { ActorView, SessionProps } from '@/lib/model/views';
import { actorButtons } from './actor-buttons';
import { StatusLine } from './pill';
import { Slots, useHover } from './slots';
import { actorStatus, plainStatus } from './status';

const needingAttention: State[] = ['slow', 'stuck', 'needs-you'];

interface Props extends SessionProps {
  /** The one that the pill is about. */
  actor: ActorView;
  page: BackendPage;
  onOpenCard(): void;
}

function OtherActor(props: Props) {
  const { session, actor } = props;
  const [isHovered, hoverListeners] = useHover();
  const status = actorStatus(session, actor);
  const shown = session.state === 'offline' ? { ...status, ...plainStatus('offline') } : status;
  return (
    <div class="other-actor" data-tone={shown.tone} {...hoverListeners}>
      <div class="row faint">
        <StatusLine status={shown} />
      </div>
      <Slots class="buttons" isHeld={isHovered}>
        {actorButtons({ ...props, offersSkip: false })}
      </Slots>
    </div>
  );
}

/** Those that need attention, and those that run while the pill has no Force stop of its own. */
export function OtherActors({ actor: inPill, ...props }: Props) {
  const { actors, journal } = props.session;
  if (journal) return null;
  const deservesLine = ({ phase, diagnosis }: ActorView) =>
    needingAttention.includes(diagnosis.state) ||
    (phase === 'running' && inPill.phase !== 'running');
  return actors
    .filter((actor) => actor !== inPill && deservesLine(actor))
    .map((actor) => <OtherActor key={actor.id} {...props} actor={actor} />);
}
