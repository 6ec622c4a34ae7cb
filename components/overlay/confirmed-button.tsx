import { useLayoutEffect, useRef, useState } from 'preact/hooks';
import type { Message } from '@/lib/model/message';
import { t, translate } from '@/lib/platform/i18n';
import { ActionButton, Button, Buttons } from '../common/button';

interface Props {
  label: string;
  about?: string;
  /** With none, it is a plain button. */
  confirm?: Message;
  /** It can't be undone. */
  isDestructive?: boolean;
  onConfirmed(): unknown;
}

/** Says what an action will run, spend or break, and waits for a second click. */
export function ConfirmedButton({ label, about, confirm, isDestructive, onConfirmed }: Props) {
  const [isAsking, setAsking] = useState(false);
  const question = useRef<HTMLDivElement>(null);
  // The button that had the focus has gone. It goes to Cancel, so that a second Enter does no harm.
  useLayoutEffect(() => {
    question.current?.querySelector<HTMLElement>('button:last-child')?.focus();
  }, [isAsking]);

  if (!confirm || !isAsking) {
    return (
      <ActionButton about={about} onPress={confirm ? () => setAsking(true) : onConfirmed}>
        {label}
      </ActionButton>
    );
  }
  const accept = () => {
    setAsking(false);
    onConfirmed();
  };
  return (
    <div ref={question} class="confirmation stack">
      <p role="alert">{translate(confirm)}</p>
      <Buttons>
        <ActionButton look={isDestructive ? 'danger' : 'primary'} about={about} onPress={accept}>
          {t('action_confirm', label)}
        </ActionButton>
        <Button onPress={() => setAsking(false)}>{t('action_cancel')}</Button>
      </Buttons>
    </div>
  );
}
