import { type Reset, resetIn } from './reset-time';

/** What an app keeps of the error with which a model's provider refused a request. */
export interface ProviderError {
  message: string;
  status?: number;
  /** The provider's whole response. */
  body?: string;
  headers?: Record<string, string>;
  /** The app's own reading of `Retry-After`. */
  retryAfterMs?: number;
  /** The app says that such an error passes. */
  isRetryable?: boolean;
}

export interface Refusal {
  /** `account` is no credit or a bad key. `other` is whatever is not known to pass. */
  cause: 'limit' | 'overload' | 'account' | 'other';
  reset?: Reset;
}

export const mayPass = ({ cause }: Refusal) => cause === 'limit' || cause === 'overload';

const account =
  /^\W*40[12]\b|insufficient.(quota|credit|balance|fund)|(credit|balance).{0,20}(low|exhaust|deplet)|(no|out of) credit|(invalid|incorrect|expired|missing).{0,12}(api.?key|token)\b|api.?key.{0,20}(invalid|not valid|expired)|余额不足|欠费/i;
/** A limit's message may also offer more for money, so these count only where it names no time. */
const billing = /billing|credit|\bbalance\b|payment|api.?key/i;
const tooLarge = /context.(length|window)|too (long|large)|filter/i;
const limit =
  /^\W*429\b|(rate|usage|hour|session|daily|weekly).?limit|hit your.{0,20}limit|too many requests|resource.exhausted|quota|限额|上限|限流/i;
const period = /hour|daily|weekly|\bper.?(min|day)/i;
const overload =
  /^\W*(408|5\d\d)\b|overloaded|timed? ?out|unavailable|connection|socket|network|fetch failed|terminated|server error/i;

/** Why a provider refused, and until when. */
export function refusalOf(error: ProviderError): Refusal {
  const { message, status = '', body = '', headers = {}, retryAfterMs, isRetryable } = error;
  const words = `${status} ${message} ${body.slice(0, 4000)}`.replace(/https?:[^\s"]+/g, '');
  if (account.test(words)) return { cause: 'account' };
  if (tooLarge.test(words)) return { cause: 'other' };
  const said = resetIn(words);
  if (billing.test(words) && !said) return { cause: 'account' };

  const lines = Object.entries(headers).filter(([name]) => name.startsWith('retry-after'));
  const inHeaders = retryAfterMs ? { afterMs: retryAfterMs } : resetIn(JSON.stringify(lines));
  // A header is often only a pause between tries, so the error's own words come first.
  const reset = (said && 'clock' in said && !said.zone ? (inHeaders ?? said) : said) ?? inHeaders;
  if (/quota/i.test(words) && !reset && !period.test(words)) return { cause: 'account' };
  const isClientError = /^\W*40[0-4]\b/.test(words);
  if (limit.test(words) && (reset || !isClientError)) return { cause: 'limit', reset };
  const passes = !isClientError && (isRetryable ?? (overload.test(words) || reset));
  return passes ? { cause: 'overload', reset } : { cause: 'other' };
}
