import { useState } from 'preact/hooks';
import browser from 'webextension-polyfill';
import { stateName, t } from '@/lib/platform/i18n';
import {
  fromStoredReceipt,
  type HistoryEntry,
  historyLength,
  storedHistory,
} from '@/lib/storage/history';
import { Button } from '../common/button';
import { StateIcon } from '../common/state-icon';
import { follow } from '../common/stored';
import { headlineOf, joined } from '../common/wording';
import { Check, Section } from './fields';
import { reportOf } from './report';

const history = follow(storedHistory);

function Entry({
  entry,
  onCopy,
  isCopied,
}: {
  entry: HistoryEntry;
  onCopy(): unknown;
  isCopied: boolean;
}) {
  const { at, app, origin, title, call, receipt } = entry;
  const tone = receipt?.outcome === 'settled' ? 'finished' : entry.state;
  const when = new Date(at).toLocaleString([], { dateStyle: 'medium', timeStyle: 'short' });
  return (
    <li class="row" data-tone={tone}>
      <div class="fill">
        <div class="row">
          <StateIcon state={tone} />
          <span class="state-name">
            {receipt ? headlineOf(fromStoredReceipt(receipt)) : stateName(entry.state)}
          </span>
          <span class="one-line">{joined(call?.tool, title)}</span>
        </div>
        <div class="faint one-line">
          {joined(when, app, new URL(origin).host, receipt?.automatic && t('history_automatic'))}
        </div>
      </div>
      <span class="faint" role="status">
        {isCopied && t('history_copied')}
      </span>
      <Button about={title} onPress={onCopy}>
        {t('history_copy')}
      </Button>
    </li>
  );
}

export function HistorySection() {
  const [withArguments, setWithArguments] = useState(false);
  const [copiedId, setCopiedId] = useState<string>();
  const entries = history.value ?? [];

  async function copy(entry: HistoryEntry) {
    const unstickVersion = browser.runtime.getManifest().version;
    await navigator.clipboard.writeText(reportOf(entry, { unstickVersion, withArguments }));
    setCopiedId(entry.id);
  }

  return (
    <Section title={t('history_title')} intro={t('history_intro', historyLength)}>
      {entries.length === 0 ? (
        <p>{t('history_empty')}</p>
      ) : (
        <>
          <div class="row">
            <div class="fill">
              <Check checked={withArguments} onChange={setWithArguments}>
                {t('history_with_arguments')}
              </Check>
            </div>
            <Button onPress={() => storedHistory.setValue([])}>{t('history_clear')}</Button>
          </div>
          <ul class="history">
            {entries.map((entry) => (
              <Entry
                key={entry.id}
                entry={entry}
                isCopied={entry.id === copiedId}
                onCopy={() => copy(entry)}
              />
            ))}
          </ul>
        </>
      )}
    </Section>
  );
}
