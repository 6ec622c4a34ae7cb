import { useState } from 'preact/hooks';
import { hour, whenText } from '@/lib/model/time';
import { t } from '@/lib/platform/i18n';
import { isOn, storedLookAfter } from '@/lib/storage/look-after';
import { storageSignal } from '../common/stored';
import { Checks } from './checks';

export const lookAfter = storageSignal(storedLookAfter);

/** Each full hour of the next day, and the time that is set. */
function endsToOffer(until: number | undefined) {
  const thisHour = new Date().setMinutes(0, 0, 0);
  const hours = Array.from({ length: 19 }, (_, at) => thisHour + (at + 1) * hour);
  return [...new Set([...hours, ...(until ? [until] : [])])].sort((a, b) => a - b);
}

/** The one switch, how long it stays on, and what would defeat it. */
export function LookAfterSwitch() {
  const [wasSwitchedHere, setSwitchedHere] = useState(false);
  const current = isOn(lookAfter.value) ? lookAfter.value : undefined;
  function toggle({ isTrusted, detail: clicks }: MouseEvent) {
    if (!isTrusted || clicks > 1) return;
    setSwitchedHere(true);
    void storedLookAfter.setValue(current ? null : {});
  }
  return (
    <section class="look-after" data-on={current && ''} tabIndex={-1}>
      <div class="row">
        <button
          type="button"
          class="switch row fill"
          role="switch"
          aria-checked={current !== undefined}
          title={t('night_meaning')}
          onClick={toggle}
        >
          {t('night_switch')}
        </button>
        {current && (
          <select
            aria-label={t('night_how_long')}
            value={current.until ?? ''}
            onChange={({ currentTarget }) =>
              storedLookAfter.setValue({ until: Number(currentTarget.value) || undefined })
            }
          >
            <option value="">{t('night_until_off')}</option>
            {endsToOffer(current.until).map((at) => (
              <option key={at} value={at}>
                {t('night_until', whenText(at))}
              </option>
            ))}
          </select>
        )}
      </div>
      {current && <Checks isOpen={wasSwitchedHere} />}
    </section>
  );
}
