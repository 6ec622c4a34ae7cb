import { useState } from 'preact/hooks';
import { t } from '@/lib/platform/i18n';
import { Page } from '../common/page';
import { settings } from '../common/site-access';
import { BackendsSection } from './backends-section';
import { BackupSection } from './backup-section';
import { BudgetSection } from './budget-section';
import { HistorySection } from './history-section';
import { NotificationsSection } from './notifications-section';
import { ProfilesSection } from './profiles/profiles-section';
import { SitesSection } from './sites-section';
import { StuckSection } from './stuck-section';
import { ToolsSection } from './tools-section';
import './options.css';

/** It stays open from visit to visit, since an unsaved profile may be waiting in it. */
const openKey = 'advanced is open';

export function Options() {
  const [wasOpen] = useState(localStorage.getItem(openKey) === 'true');
  const { value: current } = settings;
  if (!current) return null;
  return (
    <Page title={t('options_heading')}>
      <div class="columns">
        <div class="stack">
          <StuckSection settings={current} />
          <BudgetSection settings={current} />
        </div>
        <div class="stack">
          <NotificationsSection settings={current} />
          <SitesSection settings={current} />
        </div>
      </div>
      <HistorySection />
      <details
        class="advanced"
        open={wasOpen}
        onToggle={({ currentTarget }) => localStorage.setItem(openKey, `${currentTarget.open}`)}
      >
        <summary>
          <strong>{t('options_advanced')}</strong> {t('options_advanced_has')}
        </summary>
        <div class="stack">
          <ToolsSection settings={current} />
          <ProfilesSection />
          <BackendsSection settings={current} />
          <BackupSection settings={current} />
        </div>
      </details>
    </Page>
  );
}
