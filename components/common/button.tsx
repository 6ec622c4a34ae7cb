import type { ComponentChildren } from 'preact';

interface Props {
  onPress(): unknown;
  onDown?(): unknown;
  look?: 'danger' | 'primary' | 'quiet';
  /** Tells apart buttons with the same words. It follows them in the accessible name. */
  about?: string;
  disabled?: boolean;
  children: string;
}

/** Acts only on a real click or key, never on a page's script. */
export const Button = ({ onPress, onDown, look, about, disabled, children }: Props) => (
  <button
    type="button"
    class="button"
    data-look={look}
    disabled={disabled}
    aria-label={about ? `${children}: ${about}` : undefined}
    onPointerDown={(event) => event.isTrusted && onDown?.()}
    onClick={(event) => event.isTrusted && onPress()}
  >
    {children}
  </button>
);

export const Buttons = ({ children }: { children: ComponentChildren }) => (
  <div class="buttons">{children}</div>
);
