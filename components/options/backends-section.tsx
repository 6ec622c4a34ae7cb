import { switchOf } from '@/lib/backends/meta';
import { t } from '@/lib/platform/i18n';
import type { Settings } from '@/lib/storage/settings';
import { changeSite } from '@/lib/storage/sites';
import { Check } from '../common/fields';
import { Section } from '../common/page';
import { appName, knownSites } from './known-sites';

export function BackendsSection({ settings }: { settings: Settings }) {
  const switches = knownSites(settings).flatMap(({ origin, backend, site: { without = [] } }) =>
    [...new Set([...(backend ? [switchOf(backend)] : []), ...without])].sort().map((id) => (
      <Check
        key={`${origin} ${id}`}
        checked={!without.includes(id)}
        onChange={(isOn) =>
          changeSite(origin, {
            without: isOn ? without.filter((other) => other !== id) : [...without, id],
          })
        }
      >
        {t('options_use_backend', appName(id), new URL(origin).host)}
      </Check>
    )),
  );
  if (switches.length === 0) return null;
  return (
    <Section title={t('options_backends')} intro={t('options_backends_intro')}>
      {switches}
    </Section>
  );
}
