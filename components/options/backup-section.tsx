import { useState } from 'preact/hooks';
import { say, t } from '@/lib/i18n';
import { FileError, readJsonFile } from '@/lib/read-json-file';
import { fromBackup, toBackup } from '@/lib/settings/backup';
import type { Settings } from '@/lib/settings/settings';
import { changeSettings } from '@/lib/settings/sites';
import { Button, Buttons } from '../button';
import { Mistake, Section } from './fields';
import { downloadJson, FileButton } from './files';

export function BackupSection({ settings }: { settings: Settings }) {
  const [result, setResult] = useState<{ done?: string; mistake?: string }>({});

  async function importFrom(file: File) {
    try {
      const imported = fromBackup(await readJsonFile(file));
      await changeSettings(() => imported);
      setResult({ done: t('backup_imported', file.name) });
    } catch (error) {
      const reason = error instanceof FileError ? say(error.reason) : String(error);
      setResult({ mistake: `${t('backup_refused', file.name)} ${reason}` });
    }
  }

  return (
    <Section title={t('backup_title')} intro={t('backup_intro')}>
      <Buttons>
        <Button onPress={() => downloadJson('unstick-settings.json', toBackup(settings))}>
          {t('backup_export')}
        </Button>
        <FileButton name="settings" onFile={importFrom}>
          {t('backup_import')}
        </FileButton>
      </Buttons>
      {result.done && <p role="status">{result.done}</p>}
      <Mistake>{result.mistake}</Mistake>
    </Section>
  );
}
