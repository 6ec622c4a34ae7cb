import { clip, type Message } from './message';

const framesKept = 6;

export type Cause =
  | 'unreachable'
  | 'no-answer'
  | 'needs-tab'
  | 'signed-out'
  | 'refused'
  | 'redirected'
  | 'rate-limited'
  | 'server-error'
  | 'too-large'
  | 'not-understood'
  /** An exception of Unstick's own. */
  | 'internal';

/** Why a server can't be read. */
export interface Failure {
  cause: Cause;
  status?: number;
  /** Technical, untranslated: the server's own words, or the field that was wrong. */
  detail?: string;
  /** Where in a response the schema failed. Unlike `detail`, it quotes no value. */
  field?: string;
  /** Replaces the general wording of the cause, where a backend knows better. */
  text?: Message;
  retryAfterMs?: number;
  /** For an exception of our own. */
  trace?: string;
}

export class ServerError extends Error {
  constructor(
    readonly failure: Failure,
    /** The start of an error response, for a backend to tell its meanings apart. */
    readonly body = '',
  ) {
    super([failure.cause, failure.status, failure.detail].filter(Boolean).join(' '));
  }
}

export const hasStatus = (error: unknown, ...statuses: number[]) =>
  error instanceof ServerError && statuses.includes(error.failure.status ?? 0);

/** For `catch`: what doesn't exist is undefined, and any other error stands. */
export function ignoreNotFound(error: unknown): undefined {
  if (!hasStatus(error, 404)) throw error;
}

/** An error's kind and where it was thrown. Not its message, which may quote anything. */
function traceOf(error: unknown) {
  if (!(error instanceof Error)) return typeof error;
  const stack = error.stack?.replace(error.message, '') ?? '';
  const frames = stack.match(/[\w.-]+\.[jt]sx?:\d+:\d+/g) ?? [];
  return [error.name, ...frames.slice(0, framesKept)].join(' < ');
}

export function failureOf(error: unknown): Failure {
  if (error instanceof ServerError) return error.failure;
  if (error instanceof DOMException && /^(Timeout|Abort)Error$/.test(error.name)) {
    return { cause: 'no-answer' };
  }
  return { cause: 'internal', detail: clip(String(error), 200), trace: traceOf(error) };
}

export const hasCause = (error: unknown, ...causes: Cause[]) =>
  error instanceof ServerError && causes.includes(error.failure.cause);
