import { signal } from '@preact/signals';
import { storage } from 'wxt/utils/storage';
import { privateStore, type SessionProps, type SessionView } from '@/lib/model/views';

const mostKept = 100;

const stored = storage.defineItem<string[]>(`local:dismissed ${location.origin}`, {
  version: 1,
  fallback: [],
});
const dismissed = signal<string[]>([]);
const load = (keys: string[]) => {
  dismissed.value = keys;
};
void stored.getValue().then(load);
stored.watch(load);

/** A later interruption of the same session leaves other calls open, and so is news again. */
const keyOf = ({ id, actors }: SessionView) =>
  [id, ...actors.flatMap(({ runId, calls }) => [runId, calls.at(-1)?.id])].join(' ');

/** The user has seen that this session was interrupted, and wants to leave it so. */
export const isDismissed = (session: SessionView) =>
  session.state === 'interrupted' && dismissed.value.includes(keyOf(session));

export async function dismissInterruption({ server, session }: SessionProps) {
  dismissed.value = [...dismissed.value, keyOf(session)].slice(-mostKept);
  if (server.cookieStore !== privateStore) await stored.setValue(dismissed.value);
}
