import { signal } from '@preact/signals';
import { storage } from 'wxt/utils/storage';
import { privateStore, type ServerId, type SessionView } from '@/lib/model/views';

const mostKept = 100;

const stored = storage.defineItem<string[]>(`local:dismissed ${location.origin}`, {
  version: 1,
  fallback: [],
});
const dismissed = signal<string[]>();
const load = (keys: string[]) => {
  dismissed.value = keys;
};
void stored.getValue().then(load);
stored.watch(load);

/** Also true until the list has been read, so that a dismissed notice doesn't flash at each load. */
export const isDismissed = (key: string) => dismissed.value?.includes(key) ?? true;

/** Hides a notice in all of this origin's tabs, for good. A private window leaves nothing behind. */
export async function dismiss({ cookieStore }: ServerId, key: string) {
  dismissed.value = [...(dismissed.value ?? []), key].slice(-mostKept);
  if (cookieStore !== privateStore) await stored.setValue(dismissed.value);
}

/** A later interruption of the same session leaves other calls open, and so is shown again. */
export const interruptionKey = ({ id, actors }: SessionView) =>
  [id, ...actors.flatMap(({ runId, calls }) => [runId, calls.at(-1)?.id])].join(' ');

export const isInterruptionDismissed = (session: SessionView) =>
  session.state === 'interrupted' && isDismissed(interruptionKey(session));
