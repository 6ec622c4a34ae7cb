import { useLayoutEffect, useState } from 'preact/hooks';
import { hasOpenPopup } from '@/lib/content/stacking';
import type { SessionView } from '@/lib/model/views';

type Opener = 'user' | 'itself' | undefined;

/** The card opens by itself only for `stuck` or to ask for consent, and then closes by itself too. */
export function useCard(session: SessionView | undefined) {
  const [opener, setOpener] = useState<Opener>(undefined);
  const state = session?.state;
  const isUrgent = state === 'stuck' || session?.receipt?.consent !== undefined;
  const isActing = state === 'stopping';

  useLayoutEffect(() => {
    if (isActing) return;
    setOpener((before) => (before === 'user' ? before : isUrgent ? 'itself' : undefined));
  }, [isUrgent, isActing]);

  const isOver = state === undefined || state === 'idle';
  useLayoutEffect(() => {
    if (isOver) setOpener(undefined);
  }, [isOver]);

  return {
    isOpen: opener !== undefined,
    /** One that nobody asked for must not lie on the page, so it takes room as the notes do. */
    floats: opener === 'user',
    open: () => setOpener('user'),
    close: () => setOpener(undefined),
  };
}

/**
 * Apps take Escape for Stop. So one that closes the card, or is pressed in the overlay, must not
 * reach them; but an open menu of theirs comes first.
 */
export function useEscape(host: HTMLElement, closeCard: (() => void) | undefined) {
  const [press] = useState({ isOurs: false });

  useLayoutEffect(() => {
    function onKey(event: KeyboardEvent) {
      if (event.key !== 'Escape' || event.isComposing) return;
      if (event.type === 'keydown' && !event.repeat) {
        const isInside = event.target === host;
        // The app may have heard it first, and closed its dialog already.
        const isForPopup = () => event.defaultPrevented || hasOpenPopup(host);
        press.isOurs = isInside || (closeCard !== undefined && !isForPopup());
        if (press.isOurs) closeCard?.();
      }
      if (press.isOurs) event.stopImmediatePropagation();
    }
    const listeners = new AbortController();
    for (const type of ['keydown', 'keyup'] as const) {
      addEventListener(type, onKey, { capture: true, signal: listeners.signal });
    }
    return () => listeners.abort();
  });
}
