import { useState } from 'preact/hooks';
import { t } from '@/lib/platform/i18n';
import { Button } from './button';

/** A page on plain http:// has no `navigator.clipboard`, and many of these apps are served so. */
async function copy(text: string) {
  if (navigator.clipboard) return navigator.clipboard.writeText(text);
  const fill = (event: ClipboardEvent) => {
    event.clipboardData?.setData('text/plain', text);
    event.preventDefault();
    event.stopImmediatePropagation();
  };
  addEventListener('copy', fill, true);
  const wasCopied = document.execCommand('copy');
  removeEventListener('copy', fill, true);
  if (!wasCopied) throw new Error('The browser refused to copy');
}

/** A button, and beside it whether that very text was copied. */
export function CopyButton({ text, children }: { text: string; children: string }) {
  const [last, setLast] = useState<{ text: string; wasCopied: boolean }>();
  const onPress = () =>
    copy(text).then(
      () => setLast({ text, wasCopied: true }),
      () => setLast({ text, wasCopied: false }),
    );
  return (
    <>
      <Button onPress={onPress}>{children}</Button>
      <span class="faint" role="status">
        {last?.text === text && t(last.wasCopied ? 'history_copied' : 'note_not_copied')}
      </span>
    </>
  );
}
