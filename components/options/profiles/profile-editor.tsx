import { useId, useLayoutEffect, useMemo, useRef, useState } from 'preact/hooks';
import { msg } from '@/lib/model/message';
import { t, translate } from '@/lib/platform/i18n';
import { type Checked, checkSource } from '@/lib/profiles/check';
import { changeProfiles } from '@/lib/storage/profiles';
import { Button, Buttons } from '../../common/button';
import { Mistake } from '../../common/fields';
import { type Draft, keepDraft } from './draft';
import { ProfileTest } from './profile-test';
import { RequestList } from './request-list';
import { SiteOffer } from './site-offer';

function isSelector(selector: string) {
  try {
    document.createDocumentFragment().querySelector(selector);
    return true;
  } catch {
    return false;
  }
}

/** Selectors are checked here, because the worker has no DOM to ask. */
function check(source: string): Checked {
  const checked = checkSource(source);
  const mistakes = (['stopButton', 'composer'] as const)
    .filter((field) => !isSelector(checked.profile?.[field] ?? '*'))
    .map((field) => msg('profile_advice_selector', field));
  return mistakes.length > 0 ? { mistakes } : checked;
}

export function ProfileEditor(props: { draft: Draft; taken: string[]; onClose(): void }) {
  const { draft, taken, onClose } = props;
  const [source, setSource] = useState(draft.source);
  const [failure, setFailure] = useState<string>();
  const { profile, mistakes = [] } = useMemo(() => check(source), [source]);
  const isReplacing = profile && profile.origin !== draft.origin && taken.includes(profile.origin);
  const field = useRef<HTMLTextAreaElement>(null);
  const id = useId();
  useLayoutEffect(() => {
    field.current?.setSelectionRange(0, 0);
    field.current?.focus();
  }, []);

  async function save(origin: string) {
    try {
      await changeProfiles({ drop: draft.origin, add: { [origin]: `${source.trim()}\n` } });
      onClose();
    } catch (error) {
      setFailure(t('profiles_not_saved', String(error)));
    }
  }

  return (
    <div class="stack profile-editor">
      <div class="row">
        <h3 class="fill" id={`${id}-title`}>
          {draft.title}
        </h3>
        <a href="/profile.schema.json" download>
          {t('profiles_schema')}
        </a>
      </div>
      <textarea
        ref={field}
        name="source"
        rows={20}
        spellcheck={false}
        value={source}
        aria-labelledby={`${id}-title`}
        aria-describedby={`${id}-mistakes`}
        aria-invalid={!profile}
        onInput={({ currentTarget: { value } }) => {
          setSource(value);
          keepDraft({ ...draft, title: t('profiles_unsaved'), source: value });
        }}
      />
      <ul id={`${id}-mistakes`} aria-live="polite">
        {mistakes.map(translate).map((mistake) => (
          <li key={mistake} class="mistake">
            {mistake}
          </li>
        ))}
      </ul>
      {profile && <RequestList profile={profile} />}
      {profile && <SiteOffer origin={profile.origin} />}
      <ProfileTest source={source} profile={profile} />
      {isReplacing && <p class="notice">{t('profiles_replaces', profile.origin)}</p>}
      <Mistake>{failure}</Mistake>
      <Buttons>
        <Button look="primary" disabled={!profile} onPress={() => profile && save(profile.origin)}>
          {t(isReplacing ? 'profiles_replace' : 'profiles_save')}
        </Button>
        <Button onPress={onClose}>{t('action_cancel')}</Button>
      </Buttons>
    </div>
  );
}
