import { useState } from 'preact/hooks';
import { metas, switchOf } from '@/lib/backends/meta';
import profileMeta from '@/lib/backends/profile/meta';
import { autoStopsPerHour } from '@/lib/model/action';
import { isLoopback, typedOrigin } from '@/lib/model/origins';
import { t, translate } from '@/lib/platform/i18n';
import type { Settings, Site } from '@/lib/storage/settings';
import { changeSite, enableSite, revokeSite, seenSites, switchAutoStop } from '@/lib/storage/sites';
import { Button } from '../common/button';
import { Section } from '../common/page';
import { accessTo } from '../common/site-access';
import { SiteSwitch } from '../common/site-switch';
import { storageSignal } from '../common/stored';
import { joined } from '../common/wording';
import { BudgetFields } from './budget-section';
import { Companion } from './companion';
import { AddField, Check } from './fields';
import { TimeFields } from './time-fields';

const seen = storageSignal(seenSites);

const nameOf = (backend: string) => translate(metas.get(backend)?.name ?? backend);

async function addSite(entry: string) {
  const origin = typedOrigin(entry);
  if (!origin) return t('options_not_a_site');
  return (await enableSite(origin)) ? undefined : t('options_not_granted');
}

interface SiteProps {
  origin: string;
  site: Site;
}

const CarryOn = ({ origin, site }: SiteProps) => (
  <>
    {[undefined, true].map((carryOn) => (
      <label key={carryOn} class="row">
        <input
          type="radio"
          name={`carryOn ${origin}`}
          checked={Boolean(site.carryOn) === Boolean(carryOn)}
          onChange={() => changeSite(origin, { carryOn })}
        />
        {t(carryOn ? 'options_then_carry_on' : 'options_then_stop')}
      </label>
    ))}
    {site.carryOn && <p class="faint indented">{t('options_carry_on_limits')}</p>}
  </>
);

function AutoStop({ origin, site, canCarryOn }: SiteProps & { canCarryOn: boolean }) {
  const { autoStopS } = site;
  return (
    <div class="stack">
      <Check checked={autoStopS !== undefined} onChange={(isOn) => switchAutoStop(origin, isOn)}>
        {t('options_auto_stop')}
      </Check>
      {autoStopS !== undefined && (
        <div class="stack indented">
          <p class="faint">{t('options_auto_stop_limits', autoStopsPerHour)}</p>
          <TimeFields names={['autoStopS']} owner={{ site: origin }} saved={site} />
          {canCarryOn && <CarryOn origin={origin} site={site} />}
        </div>
      )}
    </div>
  );
}

function SiteItem({ origin, settings }: { origin: string; settings: Settings }) {
  const [isOpen, setOpen] = useState(false);
  const site = settings.sites[origin] ?? {};
  const { without = [] } = site;
  const backend = seen.value?.[origin];
  const access = accessTo(origin);
  const switchBackend = (id: string, isOn: boolean) =>
    changeSite(origin, {
      without: isOn ? without.filter((other) => other !== id) : [...without, id],
    });

  return (
    <details
      class="item"
      data-site={origin}
      onToggle={({ currentTarget }) => setOpen(currentTarget.open)}
    >
      <summary>
        <strong>{origin}</strong> {joined(backend && nameOf(backend), t(`site_${access}`))}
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
          <AutoStop origin={origin} site={site} canCarryOn={backend !== profileMeta.id} />
          <fieldset>
            <legend>{t('budget_of_site')}</legend>
            <BudgetFields settings={settings} site={origin} backend={backend} />
          </fieldset>
          {[...new Set([...(backend ? [switchOf(backend)] : []), ...without])].sort().map((id) => (
            <Check
              key={id}
              checked={!without.includes(id)}
              onChange={(isOn) => switchBackend(id, isOn)}
            >
              {t('options_use_backend', nameOf(id))}
            </Check>
          ))}
          {backend && access === 'on' && <Companion origin={origin} backend={backend} />}
        </div>
      )}
    </details>
  );
}

export function SitesSection({ settings }: { settings: Settings }) {
  const origins = new Set([...Object.keys(settings.sites), ...Object.keys(seen.value ?? {})]);
  return (
    <Section title={t('options_sites')} intro={t('options_sites_intro')}>
      {[...origins].sort().map((origin) => (
        <SiteItem key={origin} origin={origin} settings={settings} />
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
}
