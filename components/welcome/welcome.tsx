import { useEffect, useState } from 'preact/hooks';
import browser from 'webextension-polyfill';
import { t } from '@/lib/platform/i18n';
import { Button, Buttons } from '../common/button';
import { Page, Section } from '../common/page';
import { MorningPicture, NightPicture, StuckPicture } from './pictures';
import './welcome.css';

const pictures = { stuck: StuckPicture, night: NightPicture, morning: MorningPicture };

export function Welcome() {
  const [shortcut, setShortcut] = useState<string>();
  useEffect(() => {
    void browser.commands.getAll().then((commands) => {
      setShortcut(commands.find(({ name }) => name === 'force-stop')?.shortcut);
    });
  }, []);

  return (
    <Page title={t('welcome_heading')}>
      <p class="lead">{t('welcome_apps')}</p>
      <div class="cards">
        {(['stuck', 'night', 'morning'] as const).map((name) => {
          const Picture = pictures[name];
          return (
            <section key={name} class="panel stack">
              <div class="picture" role="img" aria-label={t(`welcome_${name}`)}>
                <Picture />
              </div>
              <h2>{t(`welcome_${name}`)}</h2>
              <p>
                {t(`welcome_${name}_text`)}{' '}
                {name === 'stuck' && shortcut && t('welcome_shortcut', shortcut)}
              </p>
            </section>
          );
        })}
      </div>
      <div class="cards">
        {(['toolbar', 'remote', 'private'] as const).map((name) => (
          <Section key={name} title={t(`welcome_${name}`)} intro={t(`welcome_${name}_text`)} />
        ))}
      </div>
      <Buttons>
        <Button onPress={() => browser.runtime.openOptionsPage()}>{t('options_title')}</Button>
      </Buttons>
    </Page>
  );
}
