import { useEffect, useState } from 'preact/hooks';
import type { ServerId } from '@/lib/model/views';
import { t, translate } from '@/lib/platform/i18n';
import type { CompanionStatus } from '@/lib/platform/messages';
import { type CompanionResponse, sendMessage } from '@/lib/platform/messages';
import { Button, Buttons } from '../common/button';
import { Source } from '../common/receipt';
import { failureText } from '../common/wording';
import { Mistake } from './fields';

function describe({ installed, bundledVersion }: CompanionStatus) {
  if (!installed) return t('add_on_absent');
  if (installed.version === 0) return t('add_on_broken', installed.path);
  const isOld = installed.version < bundledVersion;
  return t(
    isOld ? 'add_on_outdated' : 'add_on_installed',
    installed.version,
    installed.path,
    bundledVersion,
  );
}

/** What a backend has installed on one server. Nothing, for a backend that installs nothing. */
export function Companion({ origin, backend }: ServerId) {
  const [{ status, failure }, setAnswer] = useState<CompanionResponse>({});
  const [isBusy, setBusy] = useState(false);

  async function ask(action: 'status' | 'install' | 'remove') {
    setBusy(true);
    const answer = await sendMessage('companion', { server: { origin, backend }, action }).finally(
      () => setBusy(false),
    );
    setAnswer({ status, ...answer });
  }
  useEffect(() => void ask('status'), [origin, backend]);

  const mistake = <Mistake>{failure && failureText(failure)}</Mistake>;
  if (!status) return mistake;
  const { installed, bundledVersion } = status;
  const about = translate(status.name);
  return (
    <div class="stack">
      <h3>{about}</h3>
      <p role="status">{isBusy ? t('add_on_busy') : describe(status)}</p>
      {!installed && <p class="faint">{translate(status.explanation)}</p>}
      <Source source={status.source} />
      {mistake}
      <Buttons>
        {(installed?.version ?? 0) < bundledVersion && (
          <Button look="primary" about={about} disabled={isBusy} onPress={() => ask('install')}>
            {t(installed ? 'action_update' : 'action_install')}
          </Button>
        )}
        {installed && (
          <Button about={about} disabled={isBusy} onPress={() => ask('remove')}>
            {t('action_remove')}
          </Button>
        )}
      </Buttons>
    </div>
  );
}
