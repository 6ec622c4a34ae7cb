import { duration } from '@/lib/model/time';
import type { ActorView } from '@/lib/model/views';
import { failureText, stateName, t } from '@/lib/platform/i18n';
import type { Exchange, Trial } from '@/lib/profiles/trial';
import { Mistake } from '../../common/fields';
import { StateIcon } from '../../common/state-icon';
import { joined } from '../../common/wording';
import { RequestLine } from './request-list';

function activityOf({ phase, progress: { at }, diagnosis }: ActorView) {
  if (phase !== 'running') return undefined;
  if (at !== undefined) return t('profiles_test_active', duration(Date.now() - at));
  const { state, quietSince } = diagnosis;
  if (state === 'working' || quietSince === undefined) return t('profiles_test_by_change');
  return t('profiles_test_unchanged', duration(Date.now() - quietSince));
}

function Verdict({ actor }: { actor: ActorView }) {
  const { state } = actor.diagnosis;
  return (
    <p class="row verdict" role="status" data-tone={state}>
      <StateIcon state={state} />
      <span class="state-name">{stateName(state)}</span>
      <span>{joined(actor.calls[0]?.tool, activityOf(actor))}</span>
    </p>
  );
}

const ExchangeView = ({ request, response, found }: Exchange) => (
  <li class="stack">
    <RequestLine {...request} />
    {/* biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, so keys must reach it */}
    {response && <pre tabIndex={0}>{response}</pre>}
    {found.length > 0 && (
      <dl>
        {found.map(({ field, value, count }) => (
          <div key={field}>
            <dt>
              <code>{field.replace(/^status.*?\./, '')}</code>
            </dt>
            <dd>
              {value === undefined ? t('profiles_test_nothing') : <code>{value}</code>}
              {count > 1 && <small class="faint"> {t('profiles_test_matches', count)}</small>}
            </dd>
          </div>
        ))}
      </dl>
    )}
  </li>
);

export const TrialView = ({ trial, isOld }: { trial: Trial; isOld: boolean }) => (
  <div class="stack trial">
    {isOld && <p class="notice">{t('profiles_test_old')}</p>}
    {trial.missingHeaders?.map((name) => (
      <p key={name} class="notice">
        {t('profiles_test_missing_header', name)}
      </p>
    ))}
    {trial.actor && <Verdict actor={trial.actor} />}
    <Mistake>{trial.failure && failureText(trial.failure)}</Mistake>
    {trial.turns && (
      <p>{t('profiles_test_turns', trial.turns.prompts, trial.turns.replies, trial.turns.calls)}</p>
    )}
    {trial.sessionId && <p class="faint">{t('profiles_test_id', trial.sessionId)}</p>}
    <ol class="stack">
      {trial.exchanges.map((exchange, index) => (
        <ExchangeView key={index} {...exchange} />
      ))}
    </ol>
  </div>
);
