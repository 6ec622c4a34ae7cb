import { clip, type Message } from './message';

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
  /** Replaces the general wording of the cause, where a backend knows better. */
  text?: Message;
  retryAfterMs?: number;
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

export function failureOf(error: unknown): Failure {
  if (error instanceof ServerError) return error.failure;
  if (error instanceof DOMException && /^(Timeout|Abort)Error$/.test(error.name)) {
    return { cause: 'no-answer' };
  }
  return { cause: 'internal', detail: clip(String(error), 200) };
}

export const hasCause = (error: unknown, ...causes: Cause[]) =>
  error instanceof ServerError && causes.includes(error.failure.cause);
