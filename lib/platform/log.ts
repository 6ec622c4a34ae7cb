import { failureOf } from '@/lib/model/failure';

const framesKept = 6;

/** Made only of our own words and numbers, so that a report can carry it. */
export interface LogEntry {
  at: number;
  text: string;
}

const listeners = new Set<(entry: LogEntry) => void>();

export const onLog = (listener: (entry: LogEntry) => void) => void listeners.add(listener);

/** `text` must hold nothing that a user, a server or a model wrote. */
export function log(text: string) {
  for (const listener of listeners) listener({ at: Date.now(), text });
}

/** An error's kind and where it was thrown. Not its message, which may quote anything. */
export function describeError(error: unknown) {
  if (!(error instanceof Error)) return typeof error;
  const stack = error.stack?.replace(error.message, '') ?? '';
  const frames = stack.match(/[\w.-]+\.[jt]sx?:\d+:\d+/g) ?? [];
  return [error.name, ...frames.slice(0, framesKept)].join(' < ');
}

/** Logs what was caught at `place`, and returns it in the form that the user is shown. */
export function logFailure(place: string, error: unknown) {
  const failure = failureOf(error);
  const isOurs = failure.cause === 'internal';
  if (isOurs) console.error(place, error);
  const detail = isOurs ? describeError(error) : failure.status;
  log([`${place}:`, failure.cause, detail].filter(Boolean).join(' '));
  return failure;
}
