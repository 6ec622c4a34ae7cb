import { mayPass, type Refusal } from '@/lib/model/refusal';
import { isHint, timeOfReset } from '@/lib/model/reset-time';
import { day, hour, minute, second } from '@/lib/model/time';
import type { LimitWait } from '@/lib/model/views';
import type { Retry } from './state';

// When to try again after a provider's refusal.

const firstPauseMs = 30 * second;
const longestPauseMs = 15 * minute;
const longestTryingMs = 6 * hour;
/** For clocks that differ a little. */
const marginMs = 2 * second;
/** A provider whose times have been wrong this often gets the growing pauses as well. */
const timesBelieved = 2;
/** A time with no zone may be off by this much. */
const widestZoneMs = 14 * hour;

const pauseAfter = (tries: number) => Math.min(longestPauseMs, firstPauseMs * 2 ** tries);

/** Undefined for a refusal that no wait mends. `retry` has the tries that were refused before. */
export function waitAfter(refusal: Refusal, at: number, retry?: Retry): LimitWait | undefined {
  if (!mayPass(refusal)) return undefined;
  const { reset } = refusal;
  const { count = 0, since = at } = retry ?? {};
  const named = reset ? timeOfReset(reset, at) + marginMs : at;
  if (reset && !isHint(reset) && named > at) {
    const earliest = count < timesBelieved ? at : at + pauseAfter(count - timesBelieved);
    const until = Math.max(named, earliest);
    return { until, isNamed: true, isTooLong: until - since > day };
  }
  if (named - at > day + widestZoneMs) return { until: named, isNamed: true, isTooLong: true };
  const next = at + pauseAfter(count);
  const until = named > at ? Math.min(next, named) : next;
  const lastTry = Math.max(since + longestTryingMs, Math.min(named, since + day));
  return { until, isTooLong: until > lastTry };
}
