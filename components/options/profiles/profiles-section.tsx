import { useState } from 'preact/hooks';
import { FileError, readTextFile } from '@/lib/platform/files';
import { t, translate } from '@/lib/platform/i18n';
import { storedProfiles } from '@/lib/storage/profiles';
import { Button, Buttons } from '../../common/button';
import { Mistake } from '../../common/fields';
import { Section } from '../../common/page';
import { storageSignal } from '../../common/stored';
import { FileButton } from '../files';
import { type Draft, dropDraft, unsavedDraft } from './draft';
import { ProfileEditor } from './profile-editor';
import { ProfileItem } from './profile-item';
import starter from './starter.json?raw';
import './profiles.css';

const stored = storageSignal(storedProfiles);

export function ProfilesSection() {
  const [draft, setDraft] = useState(unsavedDraft);
  const [mistake, setMistake] = useState<string>();
  const profiles = stored.value ?? {};

  function edit(next: Draft | undefined) {
    setMistake(undefined);
    setDraft(next);
  }

  // A file with mistakes opens too, since the editor is the place to mend it.
  async function importFrom(file: File) {
    try {
      edit({ title: t('profiles_importing', file.name), source: await readTextFile(file) });
    } catch (error) {
      const reason = error instanceof FileError ? translate(error.reason) : String(error);
      setMistake(`${t('backup_refused', file.name)} ${reason}`);
    }
  }

  return (
    <Section title={t('profiles_title')} intro={t('profiles_intro')}>
      {draft ? (
        <ProfileEditor
          draft={draft}
          taken={Object.keys(profiles)}
          onClose={() => {
            dropDraft();
            edit(undefined);
          }}
        />
      ) : (
        <>
          {Object.entries(profiles).map(([origin, source]) => (
            <ProfileItem
              key={origin}
              origin={origin}
              source={source}
              onEdit={() => edit({ title: t('profiles_editing', origin), source, origin })}
            />
          ))}
          <Buttons>
            <Button onPress={() => edit({ title: t('profiles_new'), source: starter })}>
              {t('profiles_add')}
            </Button>
            <FileButton name="profile" onFile={importFrom}>
              {t('profiles_import')}
            </FileButton>
          </Buttons>
          <Mistake>{mistake}</Mistake>
        </>
      )}
    </Section>
  );
}
