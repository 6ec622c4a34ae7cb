import { useState } from 'preact/hooks';
import { FileError, readJsonFile } from '@/lib/platform/files';
import { t, translate } from '@/lib/platform/i18n';
import { fromBackup, toBackup } from '@/lib/storage/backup';
import type { Settings } from '@/lib/storage/settings';
import { replaceSettings } from '@/lib/storage/sites';
import { Button, Buttons } from '../common/button';
import { Check, Mistake } from '../common/fields';
import { Section } from '../common/page';
import { downloadJson, FileButton } from './files';
import { discardTyped } from './typed-figures';

export function BackupSection({ settings }: { settings: Settings }) {
  const [result, setResult] = useState<{ done?: string; mistake?: string }>({});
  const [withPush, setWithPush] = useState(false);

  async function importFrom(file: File) {
    try {
      const imported = fromBackup(await readJsonFile(file));
      discardTyped();
      await replaceSettings(imported);
      setResult({ done: t('backup_imported', file.name) });
    } catch (error) {
      const reason = error instanceof FileError ? translate(error.reason) : String(error);
      setResult({ mistake: `${t('backup_refused', file.name)} ${reason}` });
    }
  }

  return (
    <Section title={t('backup_title')} intro={t('backup_intro')}>
      {settings.push && (
        <Check checked={withPush} onChange={setWithPush}>
          {t('backup_with_push')}
        </Check>
      )}
      <Buttons>
        <Button
          onPress={() => downloadJson('unstick-settings.json', toBackup(settings, { withPush }))}
        >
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
