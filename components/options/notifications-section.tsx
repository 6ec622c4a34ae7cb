import { t } from '@/lib/platform/i18n';
import { changeSettings, type Settings } from '@/lib/storage/settings';
import { Section } from '../common/page';
import { Check } from './fields';

const change = (notify: Partial<Settings['notify']>) =>
  changeSettings((settings) => ({ ...settings, notify: { ...settings.notify, ...notify } }));

export const NotificationsSection = ({ settings: { notify } }: { settings: Settings }) => (
  <Section title={t('options_notifications')} intro={t('options_notifications_intro')}>
    <Check checked={notify.stuck} onChange={(stuck) => change({ stuck })}>
      {t('options_notify_stuck')}
    </Check>
    <Check checked={notify.needsYou} onChange={(needsYou) => change({ needsYou })}>
      {t('options_notify_needs_you')}
    </Check>
  </Section>
);
