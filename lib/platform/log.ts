import { failureOf } from '@/lib/model/failure';

/** Made only of our own words and numbers, so that a report can carry it. */
export interface LogEntry {
  at: number;
  text: string;
}

const listeners = new Set<(entry: LogEntry) => void>();

export const onLog = (listener: (entry: LogEntry) => void) => void listeners.add(listener);

/** Logs what was caught at `place`, and returns it in the form that the user is shown. */
export function logFailure(place: string, error: unknown) {
  const failure = failureOf(error);
  if (failure.cause === 'internal') console.error(place, error);
  const text = [`${place}:`, failure.cause, failure.status, failure.trace]
    .filter(Boolean)
    .join(' ');
  for (const listener of listeners) listener({ at: Date.now(), text });
  return failure;
}
