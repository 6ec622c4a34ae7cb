import { signal } from '@preact/signals';
import type { SessionView } from '@/lib/model/views';
import { siteItem } from './site-item';

const mostKept = 100;

const dismissed = signal<string[]>();
const store = siteItem<string[]>('dismissed', [], (keys) => {
  dismissed.value = keys;
});

/** Also true until the list has been read, so that a dismissed notice doesn't flash at each load. */
export const isDismissed = (key: string) => dismissed.value?.includes(key) ?? true;

/** Hides a notice in all of this origin's tabs, for good. */
export async function dismiss(key: string) {
  dismissed.value = [...(dismissed.value ?? []), key].slice(-mostKept);
  await store(dismissed.value);
}

/** A later interruption of the same session leaves other calls open, and so is shown again. */
export const interruptionKey = ({ id, actors }: SessionView) =>
  [id, ...actors.flatMap(({ runId, calls }) => [runId, calls.at(-1)?.id])].join(' ');

export const isInterruptionDismissed = (session: SessionView) =>
  session.state === 'interrupted' && isDismissed(interruptionKey(session));
