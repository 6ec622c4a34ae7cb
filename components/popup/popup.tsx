import { effect, signal } from '@preact/signals';
import browser, { type Tabs } from 'webextension-polyfill';
import { webOrigin } from '@/lib/model/origins';
import type { ServerView } from '@/lib/model/views';
import { t } from '@/lib/platform/i18n';
import { sendMessage } from '@/lib/platform/messages';
import { connectPort, overviewPort } from '@/lib/platform/ports';
import { Button } from '../common/button';
import { CompanionNotice } from '../common/companion-notice';
import { FailureNotice } from '../common/notices';
import { accessTo, settings } from '../common/site-access';
import { SiteSwitch } from '../common/site-switch';
import { VersionNotice } from '../common/version-notice';
import { Away } from './away';
import { holdStill, isHeld } from './hold-still';
import { isAllQuiet, keyOfRow, nextRows, type Row } from './rows';
import { canOpen, placeName, SessionRow } from './session-row';
import './popup.css';

const servers = signal<ServerView[]>();
const currentTab = signal<Tabs.Tab>();
const rows = signal<Row[]>([]);

connectPort<ServerView[]>({
  name: overviewPort,
  signal: new AbortController().signal,
  onUpdate(views) {
    servers.value = views;
  },
});
void browser.tabs.query({ active: true, currentWindow: true }).then(([tab]) => {
  currentTab.value = tab;
});
effect(() => {
  rows.value = nextRows(rows.peek(), servers.value ?? [], isHeld.value);
});
holdStill();

function ServerNote({ server }: { server: ServerView }) {
  const { key, origin, failure, isRelayed, companionNotice } = server;
  if (!failure && !isRelayed && !companionNotice) return null;
  return (
    <section class="server stack" tabIndex={-1}>
      <h2 class="one-line">{placeName(server)}</h2>
      {!failure && isRelayed && <p class="faint">{t('popup_relayed')}</p>}
      <FailureNotice
        server={server}
        onOpen={canOpen(server) ? () => sendMessage('goTo', { server: key, origin }) : undefined}
      />
      <VersionNotice server={server} />
      <CompanionNotice server={server} />
    </section>
  );
}

const Empty = () => (
  <section class="empty stack">
    <h2>{t('popup_empty')}</h2>
    <p class="faint">{t('popup_empty_advice')}</p>
    <a href="welcome.html" target="_blank" rel="noopener">
      {t('popup_help')}
    </a>
  </section>
);

/** The site of the tab in front. */
function CurrentSite() {
  const { id = -1, url } = currentTab.value ?? {};
  const origin = webOrigin(url);
  if (!origin || !settings.value || !servers.value) return null;
  const access = accessTo(origin);
  const isRecognised = servers.value.some(({ tabIds }) => tabIds.includes(id));
  return (
    <footer class="row" tabIndex={-1}>
      <div class="fill">
        <div class="one-line">{new URL(origin).host}</div>
        <div class="faint one-line" role="status">
          {t(access === 'on' && !isRecognised ? 'popup_not_recognised' : `site_${access}`)}
        </div>
      </div>
      <SiteSwitch origin={origin} />
    </footer>
  );
}

export function Popup() {
  return (
    <>
      <header class="row">
        <img src="/icon/48.png" alt="" width={18} height={18} />
        <h1 class="fill">Unstick</h1>
        <Button look="quiet" onPress={() => browser.runtime.openOptionsPage()}>
          {t('options_title')}
        </Button>
      </header>
      <main tabIndex={-1}>
        {servers.value && isAllQuiet(rows.value, servers.value) && <Empty />}
        <ul>
          {rows.value.map((row) => (
            <SessionRow key={keyOfRow(row)} {...row} />
          ))}
        </ul>
        <Away />
        {servers.value?.map((server) => (
          <ServerNote key={server.key} server={server} />
        ))}
      </main>
      <CurrentSite />
    </>
  );
}
