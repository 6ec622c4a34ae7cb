import { t } from '@/lib/platform/i18n';
import { accessTo } from '../../common/site-access';
import { SiteSwitch } from '../../common/site-switch';

/** A profile does nothing on a site that isn't watched. */
export function SiteOffer({ origin }: { origin: string }) {
  const access = accessTo(origin);
  if (access === 'on') return null;
  return (
    <div class="row notice">
      <p class="fill">{t(`profiles_site_${access}`, origin)}</p>
      <SiteSwitch origin={origin} />
    </div>
  );
}
