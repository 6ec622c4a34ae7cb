import type { ComponentChildren } from 'preact';
import { useRef } from 'preact/hooks';

interface Props {
  onPress(): unknown;
  onDown?(): unknown;
  look?: 'danger' | 'primary' | 'quiet';
  /** Tells apart buttons with the same words. It follows them in the accessible name. */
  about?: string;
  disabled?: boolean;
  children: string;
}

type TrustedProps = Omit<Props, 'onPress'> & { onClick(event: MouseEvent): unknown };

/** Acts only on a real click or key, never on a page's script. */
const TrustedButton = ({ onClick, onDown, look, about, disabled, children }: TrustedProps) => (
  <button
    type="button"
    class="button"
    data-look={look}
    disabled={disabled}
    aria-label={about ? `${children}: ${about}` : undefined}
    onPointerDown={(event) => event.isTrusted && onDown?.()}
    onClick={(event) => event.isTrusted && onClick(event)}
  >
    {children}
  </button>
);

export const Button = ({ onPress, ...props }: Props) => (
  <TrustedButton {...props} onClick={() => onPress()} />
);

/** Acts on what was shown when the pointer went down: another run or request may come during a long press. */
export function ActionButton({ onPress, onDown, ...props }: Props) {
  const pressed = useRef<Props['onPress']>(undefined);
  function down() {
    pressed.current = onPress;
    onDown?.();
  }
  function click({ detail }: MouseEvent) {
    const isByKey = detail === 0;
    const act = (!isByKey && pressed.current) || onPress;
    pressed.current = undefined;
    return act();
  }
  return <TrustedButton {...props} onDown={down} onClick={click} />;
}

export const Buttons = ({ children }: { children: ComponentChildren }) => (
  <div class="buttons">{children}</div>
);
