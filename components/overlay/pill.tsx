import type { VNode } from 'preact';
import { useLayoutEffect, useRef } from 'preact/hooks';
import { StateIcon } from '../common/state-icon';
import { Grip } from './grip';
import { Slots, useHover } from './slots';
import type { Status } from './status';

export const StatusLine = ({ status }: { status: Status }) => (
  <>
    <StateIcon state={status.tone} />
    <span class="state-name">{status.title}</span>
    {status.summary && <span class="one-line">{status.summary}</span>}
    {status.command && <code class="command one-line">{status.command}</code>}
    {status.totals?.map(
      (text, at) =>
        text && (
          <span key={at ? 'usage' : 'all'} class={at ? 'totals short' : 'totals'}>
            {text}
          </span>
        ),
    )}
  </>
);

interface Props {
  status: Status;
  isOpen: boolean;
  onToggle(): void;
  buttons: (VNode | false | undefined)[];
}

export function Pill({ status, isOpen, onToggle, buttons }: Props) {
  const pill = useRef<HTMLDivElement>(null);
  const [isHovered, hoverListeners] = useHover();

  // Its words change all the time, and it must not shrink away from the pointer.
  useLayoutEffect(() => {
    const element = pill.current;
    const isHeld = isHovered && buttons.some(Boolean);
    if (element) element.style.minWidth = isHeld ? `min(100%, ${element.offsetWidth}px)` : '';
  });

  return (
    <div
      ref={pill}
      class="pill"
      data-tone={status.tone}
      data-wraps={status.mayWrap || undefined}
      {...hoverListeners}
    >
      <div class="row">
        <Grip />
        <button type="button" class="toggle row" aria-expanded={isOpen} onClick={onToggle}>
          <StatusLine status={status} />
        </button>
      </div>
      <Slots class="buttons" isHeld={isHovered}>
        {buttons}
      </Slots>
    </div>
  );
}
