import browser from 'webextension-polyfill';
import { mayBeVersionFault } from '@/lib/model/version';
import type { ServerView, SessionView } from '@/lib/model/views';
import { t } from '@/lib/platform/i18n';
import { CopyButton } from './copy-button';
import { versionReport } from './version-report';

/** Says that a failure is on a version newer than those tested, and offers a report of it. */
export function VersionNotice({ server, session }: { server: ServerView; session?: SessionView }) {
  const { appName, untested, failure } = server;
  if (!untested || !mayBeVersionFault(failure, session)) return null;

  const unstickVersion = browser.runtime.getManifest().version;
  const report = versionReport(server, session, { unstickVersion, userAgent: navigator.userAgent });
  return (
    <div class="stack">
      <p>{t('note_untested', appName, untested.found, untested.newestTested)}</p>
      <div class="row">
        <CopyButton text={report}>{t('history_copy')}</CopyButton>
      </div>
    </div>
  );
}
