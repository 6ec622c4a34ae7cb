import { useState } from 'preact/hooks';
import { isLoopback, typedOrigin } from '@/lib/model/origins';
import { t } from '@/lib/platform/i18n';
import type { Settings } from '@/lib/storage/settings';
import { autoStopSecondsOf, enableSite, revokeSite } from '@/lib/storage/sites';
import { Button } from '../common/button';
import { AddField } from '../common/fields';
import { Section } from '../common/page';
import { watchStatusOf } from '../common/servers';
import { accessTo } from '../common/site-access';
import { SiteSwitch } from '../common/site-switch';
import { joined } from '../common/wording';
import { BudgetFields } from './budget-section';
import { Companion } from './companion';
import { appName, type KnownSite, knownSites } from './known-sites';
import { TimeFields } from './time-fields';

async function addSite(entry: string) {
  const origin = typedOrigin(entry);
  if (!origin) return t('options_not_a_site');
  return (await enableSite(origin)) ? undefined : t('options_not_granted');
}

function SiteItem({ origin, site, backend, settings }: KnownSite & { settings: Settings }) {
  const [isOpen, setOpen] = useState(false);
  const [access, status] = [accessTo(origin), watchStatusOf(origin)];
  return (
    <details
      class="item"
      data-site={origin}
      onToggle={({ currentTarget }) => setOpen(currentTarget.open)}
    >
      <summary>
        <strong>{origin}</strong> {joined(backend && appName(backend), status.text)}
      </summary>
      {isOpen && (
        <div class="stack">
          <div class="row">
            <SiteSwitch origin={origin} />
            {(isLoopback(origin) || access === 'off') && (
              <Button about={origin} onPress={() => revokeSite(origin)}>
                {t('site_forget')}
              </Button>
            )}
          </div>
          <TimeFields owner={{ site: origin }} saved={site} inherited={settings.thresholds} />
          <TimeFields
            names={['autoStopS']}
            owner={{ site: origin }}
            saved={{ autoStopS: autoStopSecondsOf(site) }}
          />
          <fieldset>
            <legend>{t('budget_of_site')}</legend>
            <BudgetFields settings={settings} site={origin} backend={backend} />
          </fieldset>
          {backend && access === 'on' && <Companion origin={origin} backend={backend} />}
          {status.why && <p>{status.why}</p>}
        </div>
      )}
    </details>
  );
}

export const SitesSection = ({ settings }: { settings: Settings }) => (
  <Section title={t('options_sites')} intro={t('options_sites_intro')}>
    {knownSites(settings).map((known) => (
      <SiteItem key={known.origin} {...known} settings={settings} />
    ))}
    <AddField
      name="site"
      label={t('options_site_address')}
      example="http://192.168.1.20:30141"
      action={t('options_add_site')}
      onAdd={addSite}
    />
  </Section>
);
