import { isLoopback } from '@/lib/model/origins';
import { t } from '@/lib/platform/i18n';
import { changeSite, enableSite, revokeSite } from '@/lib/storage/sites';
import { Button, Buttons } from './button';
import { accessTo } from './site-access';

export function SiteSwitch({ origin }: { origin: string }) {
  const access = accessTo(origin);
  const about = new URL(origin).host;
  const pause = () => changeSite(origin, { paused: access === 'on' || undefined });
  return (
    <Buttons>
      {access === 'off' ? (
        <Button look="primary" about={about} onPress={() => enableSite(origin)}>
          {t('site_enable')}
        </Button>
      ) : (
        <Button about={about} onPress={pause}>
          {t(access === 'on' ? 'site_pause' : 'site_resume')}
        </Button>
      )}
      {access !== 'off' && !isLoopback(origin) && (
        <Button about={about} onPress={() => revokeSite(origin)}>
          {t('site_revoke')}
        </Button>
      )}
    </Buttons>
  );
}
