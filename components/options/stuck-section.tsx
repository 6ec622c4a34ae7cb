import profileMeta from '@/lib/backends/profile/meta';
import { rescuesPerHour } from '@/lib/model/action';
import { snake, t } from '@/lib/platform/i18n';
import type { Settings } from '@/lib/storage/settings';
import {
  chooseWhenStuck,
  type StuckChoice,
  stuckChoiceOf,
  stuckChoices,
} from '@/lib/storage/sites';
import { Section } from '../common/page';
import { appName, type KnownSite, knownSites } from './known-sites';
import { TimeFields } from './time-fields';

function SiteChoice({ origin, site, backend }: KnownSite) {
  const chosen = stuckChoiceOf(site);
  // A profile has no Continue.
  const offered = stuckChoices.filter(
    (it) => it !== 'carry-on' || backend !== profileMeta.id || it === chosen,
  );
  return (
    <label class="row">
      <span class="fill one-line">
        {backend && <strong>{appName(backend)} </strong>}
        <span class="faint">{new URL(origin).host}</span>
      </span>
      <select
        name={`whenStuck ${origin}`}
        value={chosen}
        onChange={({ currentTarget }) =>
          chooseWhenStuck(origin, currentTarget.value as StuckChoice)
        }
      >
        {offered.map((choice) => (
          <option key={choice} value={choice}>
            {t(`options_stuck_${snake(choice)}`)}
          </option>
        ))}
      </select>
    </label>
  );
}

export function StuckSection({ settings }: { settings: Settings }) {
  const sites = knownSites(settings);
  return (
    <Section title={t('options_when_stuck')} intro={t('options_when_stuck_intro', rescuesPerHour)}>
      {sites.map((site) => (
        <SiteChoice key={site.origin} {...site} />
      ))}
      {sites.length === 0 && <p>{t('options_no_sites')}</p>}
      <TimeFields owner={{}} saved={settings.thresholds} />
    </Section>
  );
}
