import { useState } from 'preact/hooks';
import browser from 'webextension-polyfill';
import { stateName, t } from '@/lib/platform/i18n';
import { type Cleared, clearHistory, restoreHistory } from '@/lib/storage/clear-history';
import { type HistoryEntry, historyLength, isShown, storedHistory } from '@/lib/storage/history';
import { storedLog } from '@/lib/storage/log';
import { Button } from '../common/button';
import { Check, Mistake } from '../common/fields';
import { Section } from '../common/page';
import { StateIcon } from '../common/state-icon';
import { storageSignal } from '../common/stored';
import { headlineOf, joined } from '../common/wording';
import { generalReport, reportOf } from './report';

const generalId = 'general';

const history = storageSignal(storedHistory);
const log = storageSignal(storedLog);

interface CopyProps {
  about?: string;
  isCopied: boolean;
  onCopy(): unknown;
}

const CopyButton = ({ about, isCopied, onCopy }: CopyProps) => (
  <>
    <span class="faint" role="status">
      {isCopied && t('history_copied')}
    </span>
    <Button about={about} onPress={onCopy}>
      {t('history_copy')}
    </Button>
  </>
);

function Entry({ entry, ...copy }: CopyProps & { entry: HistoryEntry }) {
  const { at, app, origin, title, call, receipt } = entry;
  const tone = receipt?.outcome === 'settled' ? 'finished' : entry.state;
  const plainHeadline = entry.gaveUpOn ? t('popup_gave_up') : stateName(entry.state);
  const by =
    receipt?.policy && t(receipt.policy === 'budget' ? 'history_budget' : 'history_automatic');
  const when = new Date(at).toLocaleString([], { dateStyle: 'medium', timeStyle: 'short' });
  return (
    <li class="row" data-tone={tone}>
      <div class="fill">
        <div class="row">
          <StateIcon state={tone} />
          <span class="state-name">{receipt ? headlineOf(receipt) : plainHeadline}</span>
          <span class="one-line">{joined(call?.tool, title)}</span>
        </div>
        <div class="faint one-line">{joined(when, app, new URL(origin).host, by)}</div>
      </div>
      <CopyButton about={title} {...copy} />
    </li>
  );
}

/** Clear stays where it is, so that a second click can't land on Undo. */
function ClearButtons({ isEmpty }: { isEmpty: boolean }) {
  const [cleared, setCleared] = useState<Cleared[]>([]);

  async function clear() {
    const taken = await clearHistory();
    setCleared((earlier) => [taken, ...earlier]);
  }
  async function undo() {
    setCleared([]);
    for (const taken of cleared) await restoreHistory(taken);
  }

  const canUndo = cleared.length > 0;
  if (isEmpty && !canUndo) return null;
  return (
    <div class="row">
      <Button onPress={clear}>{t('history_clear')}</Button>
      {canUndo && <Button onPress={undo}>{t('action_undo')}</Button>}
      <span class="faint" role="status">
        {canUndo && t('history_cleared')}
      </span>
    </div>
  );
}

export function HistorySection() {
  const [withArguments, setWithArguments] = useState(false);
  const [withLog, setWithLog] = useState(false);
  const [copied, setCopied] = useState<{ id?: string; mistake?: string }>();
  const entries = history.value?.filter(isShown) ?? [];
  const logEntries = log.value ?? [];

  async function copy(entry?: HistoryEntry) {
    const unstickVersion = browser.runtime.getManifest().version;
    const options = { unstickVersion, withArguments, log: withLog ? logEntries : undefined };
    const report = entry ? reportOf(entry, options) : generalReport(options, navigator.userAgent);
    try {
      await navigator.clipboard.writeText(report);
      setCopied({ id: entry?.id ?? generalId });
    } catch (error) {
      setCopied({ mistake: t('history_not_copied', String(error)) });
    }
  }
  /** A checkbox has changed, so the copied report is out of date. */
  const choose = (set: (isOn: boolean) => void) => (isOn: boolean) => {
    set(isOn);
    setCopied(undefined);
  };

  return (
    <Section title={t('history_title')} intro={t('history_intro', historyLength)}>
      <div>
        <Check checked={withArguments} onChange={choose(setWithArguments)}>
          {t('history_with_arguments')}
        </Check>
        <Check checked={withLog} onChange={choose(setWithLog)}>
          {t('history_with_log')}
        </Check>
      </div>
      <ClearButtons isEmpty={entries.length + logEntries.length === 0} />
      <ul class="history">
        {entries.map((entry) => (
          <Entry
            key={entry.id}
            entry={entry}
            isCopied={copied?.id === entry.id}
            onCopy={() => copy(entry)}
          />
        ))}
        {entries.length === 0 && (
          <li class="row">
            <span class="fill">{t('history_empty')}</span>
            <CopyButton isCopied={copied?.id === generalId} onCopy={() => copy()} />
          </li>
        )}
      </ul>
      <Mistake>{copied?.mistake}</Mistake>
    </Section>
  );
}
