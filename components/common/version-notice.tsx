import { useState } from 'preact/hooks';
import browser from 'webextension-polyfill';
import { mayBeVersionFault } from '@/lib/model/version';
import type { ServerView, SessionView } from '@/lib/model/views';
import { t } from '@/lib/platform/i18n';
import { Button } from './button';
import { versionReport } from './version-report';

/** A page on plain http:// has no `navigator.clipboard`, and many of these apps are served so. */
async function copy(text: string) {
  if (navigator.clipboard) return navigator.clipboard.writeText(text);
  const fill = (event: ClipboardEvent) => {
    event.clipboardData?.setData('text/plain', text);
    event.preventDefault();
    event.stopImmediatePropagation();
  };
  addEventListener('copy', fill, true);
  const wasCopied = document.execCommand('copy');
  removeEventListener('copy', fill, true);
  if (!wasCopied) throw new Error('The browser refused to copy');
}

/** Says that a failure is on a version newer than those tested, and offers a report of it. */
export function VersionNotice({ server, session }: { server: ServerView; session?: SessionView }) {
  const [last, setLast] = useState<{ report: string; wasCopied: boolean }>();
  const { appName, untested, failure } = server;
  if (!untested || !mayBeVersionFault(failure, session)) return null;

  const unstickVersion = browser.runtime.getManifest().version;
  const report = versionReport(server, session, { unstickVersion, userAgent: navigator.userAgent });
  const copyReport = () =>
    copy(report).then(
      () => setLast({ report, wasCopied: true }),
      () => setLast({ report, wasCopied: false }),
    );
  return (
    <div class="stack">
      <p>{t('note_untested', appName, untested.found, untested.newestTested)}</p>
      <div class="row">
        <Button onPress={copyReport}>{t('history_copy')}</Button>
        <span class="faint" role="status">
          {last?.report === report && t(last.wasCopied ? 'history_copied' : 'note_not_copied')}
        </span>
      </div>
    </div>
  );
}
