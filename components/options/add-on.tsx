import { useEffect, useState } from 'preact/hooks';
import type { AddOnStatus } from '@/lib/backends/types';
import { say, t } from '@/lib/i18n';
import { type AddOnAnswer, sendMessage } from '@/lib/messages';
import type { Address } from '@/lib/watch/view';
import { Button, Buttons } from '../button';
import { Source } from '../receipt';
import { troubleText } from '../wording';
import { Mistake } from './fields';

function describe({ installed, bundledVersion }: AddOnStatus) {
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
export function AddOn({ origin, backend }: Address) {
  const [{ status, trouble }, setAnswer] = useState<AddOnAnswer>({});
  const [isBusy, setBusy] = useState(false);

  async function ask(action: 'status' | 'install' | 'remove') {
    setBusy(true);
    const answer = await sendMessage('addOn', { address: { origin, backend }, action }).finally(
      () => setBusy(false),
    );
    setAnswer({ status, ...answer });
  }
  useEffect(() => void ask('status'), [origin, backend]);

  const mistake = <Mistake>{trouble && troubleText(trouble)}</Mistake>;
  if (!status) return mistake;
  const { installed, bundledVersion } = status;
  const about = say(status.name);
  return (
    <div class="stack">
      <h3>{about}</h3>
      <p role="status">{isBusy ? t('add_on_busy') : describe(status)}</p>
      {!installed && <p class="faint">{say(status.explanation)}</p>}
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
