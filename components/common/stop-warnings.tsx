import { type ActorView, runningActors, type SessionProps } from '@/lib/model/views';
import { t, translate } from '@/lib/platform/i18n';
import { actorName } from './wording';

function warningOf({ stopWarning, diagnosis: { state } }: ActorView) {
  if (!stopWarning) return undefined;
  const text = translate(stopWarning.text);
  if (!stopWarning.isLoss) return text;
  if (state === 'stuck') return `${text} ${t('note_no_stop_unasked')}`;
  // A stop asks before it loses anything, so a healthy run can stay quiet about it.
  return state === 'slow' ? text : undefined;
}

/** What a stop would set off or lose, said before the click and beside auto-stop's countdown. */
export function StopWarnings({ session }: SessionProps) {
  if (session.journal || session.receipt?.consent) return null;
  return runningActors(session).map((actor) => {
    const [name, warning] = [actorName(session, actor.id), warningOf(actor)];
    return (
      warning && (
        <p key={actor.id}>
          {name && <strong>{t('sentence', name)} </strong>}
          {warning}
        </p>
      )
    );
  });
}
