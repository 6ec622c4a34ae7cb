import { useState } from 'preact/hooks';
import { failureOf } from '@/lib/model/failure';
import { t } from '@/lib/platform/i18n';
import { sendMessage } from '@/lib/platform/messages';
import type { Profile } from '@/lib/profiles/schema';
import type { Trial } from '@/lib/profiles/trial';
import { Button } from '../../common/button';
import { TrialView } from './trial-view';

export function ProfileTest({ source, profile }: { source: string; profile?: Profile }) {
  const [session, setSession] = useState('');
  const [isBusy, setBusy] = useState(false);
  const [result, setResult] = useState<{ source: string; trial: Trial }>();
  const canTest = profile !== undefined && !isBusy;

  async function test() {
    setBusy(true);
    const trial = await sendMessage('testProfile', { source, session }).catch((error) => ({
      exchanges: [],
      failure: failureOf(error),
    }));
    setResult({ source, trial });
    setBusy(false);
  }

  return (
    <div class="stack">
      <h3>{t('profiles_test_title')}</h3>
      <p class="faint">{t('profiles_test_intro')}</p>
      <div class="row">
        <input
          class="fill"
          name="session"
          aria-label={t('profiles_test_session')}
          placeholder={t('profiles_test_session')}
          value={session}
          onInput={({ currentTarget }) => setSession(currentTarget.value)}
          onKeyDown={({ key, isComposing }) => key === 'Enter' && !isComposing && canTest && test()}
        />
        <Button disabled={!canTest} onPress={test}>
          {t('profiles_test')}
        </Button>
      </div>
      {isBusy && <p role="status">{t('add_on_busy')}</p>}
      {/* The responses stay while the profile is edited, since paths are written by looking at them. */}
      {!isBusy && result && <TrialView trial={result.trial} isOld={result.source !== source} />}
    </div>
  );
}
