import { t } from '@/lib/platform/i18n';
import { Page } from '../common/page';
import { settings } from '../common/site-access';
import { BackupSection } from './backup-section';
import { BudgetSection } from './budget-section';
import { HistorySection } from './history-section';
import { NotificationsSection } from './notifications-section';
import { ProfilesSection } from './profiles/profiles-section';
import { SitesSection } from './sites-section';
import { ThresholdsSection } from './thresholds-section';
import './options.css';

export function Options() {
  const { value: current } = settings;
  if (!current) return null;
  return (
    <Page title={t('options_heading')}>
      <SitesSection settings={current} />
      <ThresholdsSection settings={current} />
      <BudgetSection settings={current} />
      <NotificationsSection settings={current} />
      <ProfilesSection />
      <HistorySection />
      <BackupSection settings={current} />
    </Page>
  );
}
