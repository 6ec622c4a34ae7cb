import { useLayoutEffect, useState } from 'preact/hooks';
import type { SessionView } from '@/lib/model/views';

type Opener = 'user' | 'itself' | undefined;

/** The card opens by itself only for `stuck`, and then closes by itself too. */
export function useCard(session: SessionView | undefined) {
  const [opener, setOpener] = useState<Opener>(undefined);
  const state = session?.state;

  useLayoutEffect(() => {
    if (state === 'stuck') setOpener((before) => before ?? 'itself');
    else if (state !== 'stopping') setOpener((before) => (before === 'user' ? before : undefined));
  }, [state]);

  const isOver = state === undefined || state === 'idle';
  useLayoutEffect(() => {
    if (isOver) setOpener(undefined);
  }, [isOver]);

  return {
    isOpen: opener !== undefined,
    open: () => setOpener('user'),
    close: () => setOpener(undefined),
  };
}
