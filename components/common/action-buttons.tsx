import { type ActorView, requestFor, type SessionProps } from '@/lib/model/views';
import { commandsFor } from '@/lib/platform/commands';
import { t } from '@/lib/platform/i18n';
import { ActionButton, Button } from './button';
import { actorName, joined, statusName } from './wording';

type Props = SessionProps & { about?: string };

/** Where a session has several actors, its label says whom it will hit. */
export function StopButton({ server, session, actor, about }: Props & { actor: ActorView }) {
  const isUrgent = actor.diagnosis.state === 'stuck' && !session.receipt?.consent;
  const { readAhead, startAction } = commandsFor(server, session);
  return (
    <ActionButton
      key={actor.id}
      look={isUrgent ? 'danger' : undefined}
      about={about}
      onDown={readAhead}
      onPress={() => startAction(requestFor('stop', session, actor))}
    >
      {joined(t('action_stop'), actorName(session, actor.id))}
    </ActionButton>
  );
}

/** Cancels the action that is running, if one is. */
export function CancelButton({ server, session, about = statusName(session) }: Props) {
  if (!session.journal) return null;
  return (
    <Button about={about} onPress={commandsFor(server, session).cancelAction}>
      {t('action_cancel')}
    </Button>
  );
}

export const willTellText = ({ isRelayed }: SessionProps['server']) =>
  t(isRelayed ? 'note_following_here' : 'note_following');

/** Asks for one notification when the actor's run ends, or takes that back. */
export function FollowButton({ server, session, actor, about }: Props & { actor: ActorView }) {
  if (actor.phase !== 'running') return null;
  const isOn = session.tellWhenDone === actor.id;
  const toggle = () => commandsFor(server, session).tellWhenDone(isOn ? undefined : actor.id);
  return (
    <Button about={about} onPress={toggle}>
      {t(isOn ? 'action_unfollow' : 'action_follow')}
    </Button>
  );
}
