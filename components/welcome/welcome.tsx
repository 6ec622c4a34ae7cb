import { useEffect, useState } from 'preact/hooks';
import browser from 'webextension-polyfill';
import { stateName, t } from '@/lib/platform/i18n';
import { Button, Buttons } from '../common/button';
import { Page, Section } from '../common/page';
import { StateIcon } from '../common/state-icon';
import './welcome.css';

const states = ['working', 'slow', 'stuck', 'needs-you'] as const;
const meanings = {
  working: 'welcome_working',
  slow: 'welcome_slow',
  stuck: 'welcome_stuck',
  'needs-you': 'welcome_needs_you',
} as const;

export function Welcome() {
  const [shortcut, setShortcut] = useState<string>();
  useEffect(() => {
    void browser.commands.getAll().then((commands) => {
      setShortcut(commands.find(({ name }) => name === 'force-stop')?.shortcut);
    });
  }, []);

  return (
    <Page title={t('welcome_heading')}>
      <Section title={t('welcome_now')}>
        <p>{t('welcome_now_text')}</p>
        <ul class="legend">
          {states.map((state) => (
            <li key={state} data-tone={state}>
              <span class="row state-name">
                <StateIcon state={state} />
                {stateName(state)}
              </span>
              {t(meanings[state])}
            </li>
          ))}
        </ul>
        <p>
          {t('welcome_stop')} {shortcut && t('welcome_shortcut', shortcut)}
        </p>
      </Section>
      <Section title={t('welcome_toolbar')}>
        <p>{t('welcome_toolbar_text')}</p>
        <ul class="legend">
          <li>
            <span class="count">2</span>
            {t('welcome_count')}
          </li>
          <li>
            <span class="count">!</span>
            {t('welcome_unwatched')}
          </li>
        </ul>
      </Section>
      <Section title={t('welcome_remote')}>
        <p>{t('welcome_remote_text')}</p>
      </Section>
      <Section title={t('welcome_private')}>
        <p>{t('welcome_private_text')}</p>
      </Section>
      <Buttons>
        <Button onPress={() => browser.runtime.openOptionsPage()}>{t('options_title')}</Button>
      </Buttons>
    </Page>
  );
}
