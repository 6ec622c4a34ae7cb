import { signal } from '@preact/signals';
import browser from 'webextension-polyfill';
import { webOrigin } from '@/lib/model/origins';
import type { ServerView, SessionProps } from '@/lib/model/views';
import { t } from '@/lib/platform/i18n';
import { sendMessage } from '@/lib/platform/messages';
import { connectPort, overviewPort } from '@/lib/platform/ports';
import { Button } from '../common/button';
import { FailureNotice } from '../common/notices';
import { accessTo, settings } from '../common/site-access';
import { SiteSwitch } from '../common/site-switch';
import { keyOfRow, nextRows } from './rows';
import { canOpen, placeName, SessionRow } from './session-row';
import './popup.css';

const servers = signal<ServerView[]>();
const currentOrigin = signal<string>();
const rows = signal<SessionProps[]>([]);

connectPort<ServerView[]>({
  name: overviewPort,
  signal: new AbortController().signal,
  onUpdate(views) {
    servers.value = views;
    rows.value = nextRows(rows.value, views);
  },
});
void browser.tabs.query({ active: true, currentWindow: true }).then(([tab]) => {
  currentOrigin.value = webOrigin(tab?.url);
});

function ServerNote({ server }: { server: ServerView }) {
  const { key, origin, failure, isRelayed } = server;
  if (!failure && !isRelayed) return null;
  return (
    <section class="server stack">
      <h2 class="one-line">{placeName(server)}</h2>
      {!failure && <p class="faint">{t('popup_relayed')}</p>}
      <FailureNotice
        server={server}
        onOpen={canOpen(server) ? () => sendMessage('goTo', { server: key, origin }) : undefined}
      />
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

export function Popup() {
  const origin = settings.value && currentOrigin.value;

  return (
    <>
      <header class="row">
        <img src="/icon/48.png" alt="" width={18} height={18} />
        <h1 class="fill">Unstick</h1>
        <Button look="quiet" onPress={() => browser.runtime.openOptionsPage()}>
          {t('options_title')}
        </Button>
      </header>
      <main>
        {servers.value && rows.value.length === 0 && <Empty />}
        <ul>
          {rows.value.map((row) => (
            <SessionRow key={keyOfRow(row)} {...row} />
          ))}
        </ul>
        {servers.value?.map((server) => (
          <ServerNote key={server.key} server={server} />
        ))}
      </main>
      {origin && (
        <footer class="row">
          <div class="fill">
            <div class="one-line">{new URL(origin).host}</div>
            <div class="faint">{t(`site_${accessTo(origin)}`)}</div>
          </div>
          <SiteSwitch origin={origin} />
        </footer>
      )}
    </>
  );
}
