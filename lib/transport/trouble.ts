import { clip, type Text } from '../text';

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
  | 'not-understood';

/** Why a server can't be read. */
export interface Trouble {
  cause: Cause;
  status?: number;
  /** Technical, untranslated: the server's own words, or the field that was wrong. */
  detail?: string;
  /** Replaces the general wording of the cause, where a backend knows better. */
  text?: Text;
  retryAfterMs?: number;
}

export class ServerError extends Error {
  constructor(
    readonly trouble: Trouble,
    /** The start of an error answer, for a backend to tell its meanings apart. */
    readonly body = '',
  ) {
    super([trouble.cause, trouble.status, trouble.detail].filter(Boolean).join(' '));
  }
}

export const hasStatus = (error: unknown, ...statuses: number[]) =>
  error instanceof ServerError && statuses.includes(error.trouble.status ?? 0);

export function troubleOf(error: unknown): Trouble {
  if (error instanceof ServerError) return error.trouble;
  if (error instanceof DOMException && /^(Timeout|Abort)Error$/.test(error.name)) {
    return { cause: 'no-answer' };
  }
  return { cause: 'not-understood', detail: clip(String(error), 200) };
}

export const hasCause = (error: unknown, ...causes: Cause[]) =>
  error instanceof ServerError && causes.includes(error.trouble.cause);
