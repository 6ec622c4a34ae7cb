import { hour } from '@/lib/model/time';
import { snake, t } from '@/lib/platform/i18n';
import { awaySeenAt, type HistoryEntry, isShown, storedHistory } from '@/lib/storage/history';
import { Button } from '../common/button';
import { storageSignal } from '../common/stored';
import { headlineOf, joined, timeOfDay } from '../common/wording';

const shownMs = 72 * hour;
const history = storageSignal(storedHistory);
const seenAt = storageSignal(awaySeenAt);

const beganAt = ({ at, receipt }: HistoryEntry) => receipt?.startedAt ?? at;

function Entry({ at, title, receipt, gaveUpOn }: HistoryEntry) {
  const fault = gaveUpOn ?? receipt?.fault;
  const isDone = receipt?.outcome === 'settled' && receipt.request.action === 'continue';
  const what = receipt && (isDone ? t('away_continued') : headlineOf(receipt));
  const why = fault && joined(t(`fault_${snake(fault.kind)}`), fault.subject);
  return (
    <li>
      <time class="faint">{timeOfDay(at)}</time>
      <span class="one-line" title={title}>
        <strong>{what ?? t('away_gave_up')}</strong> · {title}
      </span>
      <span class="faint one-line" title={why}>
        {why}
      </span>
    </li>
  );
}

/** What auto-stop has done since the user last dismissed this, oldest first. */
export function Away() {
  const from = Math.max(seenAt.value ?? Number.POSITIVE_INFINITY, Date.now() - shownMs);
  const entries = (history.value ?? [])
    .filter(isShown)
    .filter(({ at, receipt, gaveUpOn }) => at > from && (gaveUpOn || receipt?.policy));
  const [newest] = entries;
  if (!newest) return null;
  return (
    <section class="server away stack" tabIndex={-1}>
      <div class="row">
        <h2 class="fill">{t('away_title')}</h2>
        <Button about={t('away_title')} onPress={() => awaySeenAt.setValue(newest.at)}>
          {t('action_dismiss')}
        </Button>
      </div>
      <ol class="stack">
        {entries
          .toSorted((a, b) => beganAt(a) - beganAt(b))
          .map((entry) => (
            <Entry key={entry.id} {...entry} />
          ))}
      </ol>
    </section>
  );
}
