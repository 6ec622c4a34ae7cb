import { dismiss, isDismissed } from '@/lib/content/dismissed';
import { second } from '@/lib/model/time';
import type { ActorView, SessionProps } from '@/lib/model/views';
import { translate } from '@/lib/platform/i18n';
import { Leftovers } from '../common/after-stop';
import { tickingNow } from '../common/now';

const shownMs = 12 * second;

/** Stands in for a receipt after the app's own Stop. While something lives on, it waits to be dismissed. */
export function LastStopNote({ actor, ...props }: SessionProps & { actor: ActorView }) {
  const { session } = props;
  if (!actor.lastStop || session.journal) return null;
  const { id, at, remarks, leftovers } = actor.lastStop;
  const key = `stop ${id}`;
  const isNews = leftovers.length > 0 || (Date.now() - at < shownMs && tickingNow() > 0);
  if (!isNews || isDismissed(key)) return null;
  return (
    <>
      <p role="status">{remarks.map(translate).join(' ')}</p>
      {leftovers.length > 0 && (
        <Leftovers
          {...props}
          actorId={actor.id}
          leftovers={leftovers}
          onLeave={() => dismiss(key)}
        />
      )}
    </>
  );
}
