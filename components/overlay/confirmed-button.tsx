import { useState } from 'preact/hooks';
import { say, t } from '@/lib/i18n';
import type { Text } from '@/lib/text';
import { Button, Buttons } from '../button';

interface Props {
  label: string;
  about?: string;
  /** With none, it is a plain button. */
  confirm?: Text;
  onConfirmed(): unknown;
}

/** Says what an action will run, spend or break, and waits for a second click. */
export function ConfirmedButton({ label, about, confirm, onConfirmed }: Props) {
  const [isAsking, setAsking] = useState(false);
  if (!confirm || !isAsking) {
    return (
      <Button about={about} onPress={confirm ? () => setAsking(true) : onConfirmed}>
        {label}
      </Button>
    );
  }
  const accept = () => {
    setAsking(false);
    onConfirmed();
  };
  return (
    <div class="confirmation stack">
      <p role="alert">{say(confirm)}</p>
      <Buttons>
        <Button look="primary" about={about} onPress={accept}>
          {t('action_confirm', label)}
        </Button>
        <Button onPress={() => setAsking(false)}>{t('action_cancel')}</Button>
      </Buttons>
    </div>
  );
}
