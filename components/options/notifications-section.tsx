import { t } from '@/lib/platform/i18n';
import { changeSettings, type Settings } from '@/lib/storage/settings';
import { Check } from '../common/fields';
import { Section } from '../common/page';
import { AddressField } from './address-field';

const change = (notify: Partial<Settings['notify']>) =>
  changeSettings((settings) => ({ ...settings, notify: { ...settings.notify, ...notify } }));

export const NotificationsSection = ({ settings: { notify, push } }: { settings: Settings }) => (
  <Section title={t('options_notifications')} intro={t('options_notifications_intro')}>
    <div>
      <Check checked={notify.stuck} onChange={(stuck) => change({ stuck })}>
        {t('options_notify_stuck')}
      </Check>
      <Check checked={notify.needsYou} onChange={(needsYou) => change({ needsYou })}>
        {t('options_notify_needs_you')}
      </Check>
      <Check checked={notify.finished ?? false} onChange={(finished) => change({ finished })}>
        {t('options_notify_finished')}
      </Check>
    </div>
    <AddressField
      name="url"
      label={t('push_label')}
      example="https://ntfy.sh/my-topic"
      saved={push?.url}
      savedFormat={push?.format}
    />
    <AddressField
      name="heartbeatUrl"
      label={t('heartbeat_label')}
      example="https://hc-ping.com/my-check"
      saved={push?.heartbeatUrl}
    />
  </Section>
);
