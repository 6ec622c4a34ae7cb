import { effect, signal } from '@preact/signals';
import browser, { type Tabs } from 'webextension-polyfill';
import { webOrigin } from '@/lib/model/origins';
import { whenText } from '@/lib/model/time';
import type { ServerView } from '@/lib/model/views';
import { snake, t, translate } from '@/lib/platform/i18n';
import { sendMessage } from '@/lib/platform/messages';
import { finishedRuns, isRecent } from '@/lib/storage/finished';
import { failedPush } from '@/lib/storage/push';
import { Button } from '../common/button';
import { CompanionNotice } from '../common/companion-notice';
import { FailureNotice } from '../common/notices';
import { servers, watchStatusOf } from '../common/servers';
import { accessTo, settings } from '../common/site-access';
import { SiteSwitch } from '../common/site-switch';
import { storageSignal } from '../common/stored';
import { VersionNotice } from '../common/version-notice';
import { dollars, joined } from '../common/wording';
import { lostPush } from './checks';
import { holdStill, isHeld } from './hold-still';
import { LookAfterSwitch, lookAfter } from './look-after';
import { isAllQuiet, nextRows, type Row, tallyOf } from './rows';
import { canOpen, placeName, SessionRow } from './session-row';
import './popup.css';

const currentTab = signal<Tabs.Tab>();
const finished = storageSignal(finishedRuns);
const rows = signal<Row[]>([]);

void browser.tabs.query({ active: true, currentWindow: true }).then(([tab]) => {
  currentTab.value = tab;
});
effect(() => {
  const runs = finished.value?.filter(isRecent) ?? [];
  // Both at once, or the first rows would be held above those that belong on top.
  const isLoaded = servers.value && finished.value !== undefined;
  rows.value = isLoaded
    ? nextRows(rows.peek(), servers.value ?? [], runs, isHeld.value && rows.peek().length > 0)
    : [];
});
holdStill();

/** `5 finished, 2 rescued, 1 needs you · $4.10` */
function Tally() {
  const { finished, rescued, needsYou, running, cost, isPartial } = tallyOf(rows.value);
  const parts = [
    finished > 0 && t('tally_finished', finished),
    rescued > 0 && t('tally_rescued', rescued),
    needsYou > 0 && t(needsYou === 1 ? 'tally_needs_you' : 'tally_need_you', needsYou),
    finished + needsYou === 0 && running > 0 && t('tally_running', running),
  ].filter(Boolean);
  const spent = cost > 0 && `${isPartial ? '≥ ' : ''}${dollars(cost)}`;
  return <h1 class="fill">{joined(parts.join(t('tally_comma')), spent) || 'Unstick'}</h1>;
}

/** A server that is merely looked at now and then may well be switched off. */
const isTrouble = ({ failure, wasBusy, tabIds }: ServerView) =>
  failure &&
  (wasBusy ||
    tabIds.length > 0 ||
    failure.cause === 'not-understood' ||
    (failure.cause === 'signed-out' && lookAfter.value));

function ServerNote({ server }: { server: ServerView }) {
  const { key, origin, failure, isRelayed } = server;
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

const serverNotes = (test: (server: ServerView) => unknown) =>
  servers.value?.filter(test).map((server) => <ServerNote key={server.key} server={server} />);

function LostPush() {
  if (!lostPush.value) return null;
  const { at, title, reason } = lostPush.value;
  return (
    <section class="server row" tabIndex={-1}>
      <p class="fill" role="alert">
        {t('popup_push_failed', title, whenText(at), translate(reason))}
      </p>
      <Button onPress={() => failedPush.removeValue()}>{t('action_dismiss')}</Button>
    </section>
  );
}

const Empty = () => (
  <section class="empty stack">
    <h2>{t('popup_empty')}</h2>
    <p class="faint">{t(servers.value?.length ? 'popup_empty_watched' : 'popup_empty_advice')}</p>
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
  const isUnknown =
    accessTo(origin) === 'on' && !servers.value.some(({ tabIds }) => tabIds.includes(id));
  return (
    <footer class="row" tabIndex={-1}>
      <span class="one-line">{new URL(origin).host}</span>
      <span class="faint fill one-line" role="status">
        {isUnknown ? t('popup_not_recognised') : watchStatusOf(origin).text}
      </span>
      <SiteSwitch origin={origin} />
    </footer>
  );
}

const OptionsButton = () => (
  <button
    type="button"
    class="button options"
    data-look="quiet"
    title={t('options_title')}
    aria-label={t('options_title')}
    onClick={() => browser.runtime.openOptionsPage()}
  >
    <svg class="icon" viewBox="0 0 16 16" aria-hidden="true">
      <path d="M2 4.5h6.5M12.5 4.5H14M2 11.5h1.5M7.5 11.5H14M10.5 2.5a2 2 0 1 0 0 4 2 2 0 0 0 0-4M5.5 9.5a2 2 0 1 0 0 4 2 2 0 0 0 0-4" />
    </svg>
  </button>
);

export function Popup() {
  return (
    <>
      <header class="row">
        <img src="/icon/48.png" alt="" width={18} height={18} />
        <Tally />
        <OptionsButton />
      </header>
      <main tabIndex={-1}>
        <LookAfterSwitch />
        <LostPush />
        {serverNotes(isTrouble)}
        {servers.value && finished.value !== undefined && isAllQuiet(rows.value, servers.value) && (
          <Empty />
        )}
        <ul class="rows">
          {rows.value.flatMap((row, at, all) => [
            row.group !== all[at - 1]?.group && (
              <li key={`before ${row.key}`} class="group">
                <h2>{t(`group_${snake(row.group)}`)}</h2>
              </li>
            ),
            <SessionRow {...row} key={row.key} />,
          ])}
        </ul>
        {serverNotes(
          ({ failure, isRelayed, companionNotice }) => !failure && (isRelayed || companionNotice),
        )}
      </main>
      <CurrentSite />
    </>
  );
}
