import { signal } from '@preact/signals';
import type { VNode } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import type { CompanionStatus } from '@/lib/model/companion';
import { type Failure, failureOf } from '@/lib/model/failure';
import type { ServerView } from '@/lib/model/views';
import { failureText, t, translate } from '@/lib/platform/i18n';
import { sendMessage } from '@/lib/platform/messages';
import { power } from '@/lib/platform/power';
import { saveFigures } from '@/lib/storage/figures';
import { askToReach, failedHeartbeat, failedPush } from '@/lib/storage/push';
import { hasBudget, type Settings } from '@/lib/storage/settings';
import { Button, Buttons } from '../common/button';
import { CompanionNotice } from '../common/companion-notice';
import { AddField, Mistake } from '../common/fields';
import { formatOf, savePushAddress, typedAddress } from '../common/push-address';
import { Source } from '../common/receipt';
import { needsTab, servers } from '../common/servers';
import { mayReach, settings } from '../common/site-access';
import { storageSignal } from '../common/stored';
import { readBudget } from '../common/typed-budgets';
import { canOpen, placeName } from './session-row';

// What would defeat Look after my sessions, each with its fix.

const heartbeat = storageSignal(failedHeartbeat);
export const lostPush = storageSignal(failedPush);
/** By server. A poll learns of a companion only while something runs, so the server is asked. */
const companions = signal<Record<string, CompanionStatus | undefined>>({});

async function askCompanion(
  { key, origin, backend, cookieStore }: ServerView,
  action: 'status' | 'install',
) {
  const { status, failure } = await sendMessage('companion', {
    server: { origin, backend, cookieStore },
    action,
  });
  companions.value = { ...companions.value, [key]: status ?? companions.value[key] };
  return failure;
}

function InstallCompanion({ server, status }: { server: ServerView; status: CompanionStatus }) {
  const [result, setResult] = useState<Failure | 'busy'>();
  async function install() {
    setResult('busy');
    setResult(await askCompanion(server, 'install').catch(failureOf));
  }
  return (
    <>
      <p>
        <strong>{placeName(server)}</strong> {t('night_no_companion')}
      </p>
      <details>
        <summary>{t('night_what_it_is')}</summary>
        <p>{translate(status.explanation)}</p>
        <Source source={status.source} />
      </details>
      <Buttons>
        <Button disabled={result === 'busy'} onPress={install}>
          {t('night_install')}
        </Button>
      </Buttons>
      <Mistake>{typeof result === 'object' ? failureText(result) : undefined}</Mistake>
    </>
  );
}

function checkServer(server: ServerView) {
  const { key, origin, failure, isRelayed, companionNotice } = server;
  const name = <strong>{placeName(server)}</strong>;
  const status = companions.value[key];
  if (failure) {
    return (
      <div class="row">
        <p class="fill">
          {name} {needsTab(server) ? t('night_needs_tab') : failureText(failure)}
        </p>
        {canOpen(server) && (
          <Button onPress={() => sendMessage('goTo', { server: key, origin })}>
            {t('action_open')}
          </Button>
        )}
      </div>
    );
  }
  if (companionNotice)
    return (
      <>
        {name}
        <CompanionNotice server={server} />
      </>
    );
  if (status && !status.installed) return <InstallCompanion server={server} status={status} />;
  return (
    isRelayed && (
      <p>
        {name} {t('night_keep_tab')}
      </p>
    )
  );
}

async function setBudget(entry: string) {
  const costUsd = readBudget('costUsd', entry);
  if (typeof costUsd === 'object') return translate(costUsd);
  await saveFigures({ isBudget: true }, { costUsd });
}

const setPush = (entry: string) => savePushAddress(typedAddress(entry), formatOf(entry));

function checkSettings(
  all: Settings,
  origins: string[],
): Record<string, VNode | false | undefined> {
  const { url } = all.push ?? {};
  const lacksBudget = (origins.length > 0 ? origins : ['']).some(
    (origin) => !hasBudget(all, origin),
  );
  return {
    budget: lacksBudget && (
      <>
        <p>{t('night_no_budget')}</p>
        <AddField
          name="costUsd"
          label={t('night_budget_field')}
          example="$5"
          action={t('night_set_budget')}
          onAdd={setBudget}
        />
      </>
    ),
    push: url ? (
      !mayReach(url) && (
        <div class="row">
          <p class="fill">{t('push_not_allowed')}</p>
          <Button onPress={() => askToReach(url)}>{t('push_allow')}</Button>
        </div>
      )
    ) : (
      <>
        <p>{t('night_no_push')}</p>
        <AddField
          name="pushUrl"
          label={t('push_address')}
          example="ntfy.sh/my-topic"
          action={t('night_set_push')}
          onAdd={setPush}
        />
      </>
    ),
    delivery: url && lostPush.value ? <p>{t('night_push_fails')}</p> : undefined,
    heartbeat: heartbeat.value ? (
      <p>{t('night_no_heartbeat', translate(heartbeat.value.reason))}</p>
    ) : undefined,
  };
}

export function Checks({ isOpen }: { isOpen: boolean }) {
  const watched = servers.value ?? [];
  const unasked = watched.filter(
    ({ key, lacksCompanion, failure }) => lacksCompanion && !failure && !(key in companions.value),
  );
  useEffect(() => {
    companions.value = {
      ...companions.value,
      ...Object.fromEntries(unasked.map(({ key }) => [key, undefined])),
    };
    for (const server of unasked) void askCompanion(server, 'status');
  }, [unasked.map(({ key }) => key).join()]);
  if (!settings.value || !servers.value) return null;

  const found = Object.entries({
    ...checkSettings(
      settings.value,
      watched.map(({ origin }) => origin),
    ),
    // These take a moment to find, so they come last, where they move nothing.
    sleep: !power && <p>{t('night_may_sleep')}</p>,
    servers: watched.length === 0 && <p>{t('night_no_server')}</p>,
    ...Object.fromEntries(watched.map((server) => [server.key, checkServer(server)])),
  }).filter(([, check]) => check);
  if (found.length === 0) return isOpen ? <p class="faint ready">{t('night_ready')}</p> : null;
  return (
    <details class="checks" open={isOpen}>
      <summary>{t(found.length === 1 ? 'night_check' : 'night_checks', found.length)}</summary>
      <ul>
        {found.map(([key, check]) => (
          <li key={key} class="stack">
            {check}
          </li>
        ))}
      </ul>
    </details>
  );
}
