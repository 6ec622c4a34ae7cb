import { useEffect, useState } from 'preact/hooks';
import type { CompanionStatus } from '@/lib/model/companion';
import { failureOf } from '@/lib/model/failure';
import type { ServerId } from '@/lib/model/views';
import { failureDetail, failureText, t, translate } from '@/lib/platform/i18n';
import {
  type CompanionAction as Action,
  type CompanionResponse,
  sendMessage,
} from '@/lib/platform/messages';
import { Button, Buttons } from '../common/button';
import { Check, Mistake } from '../common/fields';
import { Source } from '../common/receipt';

function describe({ installed, bundledVersion }: CompanionStatus) {
  if (!installed) return t('companion_state_absent');
  if (installed.version === 0) return t('companion_state_broken', installed.path);
  const isOld = installed.version < bundledVersion;
  return t(
    isOld ? 'companion_state_outdated' : 'companion_state_installed',
    installed.version,
    installed.path,
    bundledVersion,
  );
}

function mistakeOf(action: Action, { failure }: CompanionResponse, status?: CompanionStatus) {
  const reason = failure && [failureText(failure), !failure.text && failureDetail(failure)];
  const path = action === 'remove' && status?.installed?.path;
  if (!reason && !path) return undefined;
  return [
    (action === 'install' || action === 'remove') && t(`companion_${action}_failed`),
    ...(reason ?? []),
    path && t('companion_remove_by_hand', path),
  ]
    .filter(Boolean)
    .join(' ');
}

/** What a backend has installed on one server. Nothing, for a backend that installs nothing. */
export function Companion({ origin, backend }: ServerId) {
  const [status, setStatus] = useState<CompanionStatus>();
  const [mistake, setMistake] = useState<string>();
  const [isBusy, setBusy] = useState(false);

  const send = (action: Action) =>
    sendMessage('companion', { server: { origin, backend }, action }).catch(
      (error): CompanionResponse => ({ failure: failureOf(error) }),
    );

  async function ask(action: Action) {
    setBusy(true);
    setMistake(undefined);
    const response = await send(action);
    // A change that failed may have been made in part.
    const now = response.failure && action !== 'status' ? await send('status') : response;
    setStatus(now.status ?? status);
    setMistake(mistakeOf(action, response, now.status));
    setBusy(false);
  }
  useEffect(() => void ask('status'), [origin, backend]);

  if (!status) return <Mistake>{mistake}</Mistake>;
  const { installed, bundledVersion, notice, endsProcesses } = status;
  const about = translate(status.name);
  return (
    <div class="stack">
      <h3>{about}</h3>
      <p role="status">{isBusy ? t('add_on_busy') : describe(status)}</p>
      {!installed && <p class="faint">{translate(status.explanation)}</p>}
      {installed && installed.version > 0 && notice && <p>{translate(notice)}</p>}
      {endsProcesses !== undefined && (
        <Check
          checked={endsProcesses}
          onChange={(isOn) => ask(isOn ? 'end-processes' : 'keep-processes')}
        >
          {t('companion_ends_processes')}
        </Check>
      )}
      <Source source={status.source} />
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
      <Mistake>{mistake}</Mistake>
    </div>
  );
}
