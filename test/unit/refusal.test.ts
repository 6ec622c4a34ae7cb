import { expect, test } from 'vitest';
import { refusalOf } from '@/lib/model/refusal';
import { day, hour, minute, second } from '@/lib/model/time';
import { waitAfter } from '@/lib/supervisor/waits';

const now = Date.parse('2027-01-01T23:00:00Z');
const limit = (message, more?) => ({ status: 429, message, ...more });
const waitFor = (error, retry?) => waitAfter(refusalOf(error), now, retry);

test.each([
  [limit('Usage limit reached. Try again in 4 minutes.'), 4 * minute],
  [
    limit('You exceeded your current quota, check your billing. Please retry in 41.8s.'),
    41.8 * second,
  ],
  [
    limit('Rate limit reached for model-4. Please try again in 2h13m5s.'),
    2 * hour + 13 * minute + 5 * second,
  ],
  [limit('Try again in 750ms'), 750],
  [limit('Try again in ~12 min.'), 12 * minute],
  [limit('Your limit resets in 3 hours and 5 minutes'), 3 * hour + 5 * minute],
  [limit('Please wait 20 seconds before retrying'), 20 * second],
  [limit('Please retry after 30 seconds.'), 30 * second],
  [limit('Slow down, and try again in a minute'), minute],
  [limit('请求过于频繁，请在 2 小时 30 分钟后重试'), 150 * minute],
  [{ message: '429: {"type":"usage_limit_reached","resets_at":1,"resets_in_seconds":60}' }, minute],
  [limit('Limit', { body: `{"error":{"resets_at":${now / 1000 + 900}}}` }), 15 * minute],
  [limit('Limit', { body: '{"details":[{"retryDelay":"41s"}]}' }), 41 * second],
  [limit('Limit', { body: `{"headers":{"X-RateLimit-Reset":"${now + hour}"}}` }), hour],
  [limit('Limit', { body: '{"resets_at":"2027-01-02T00:30:00Z"}' }), 90 * minute],
  [{ message: `Claude AI usage limit reached|${now / 1000 + 3600}` }, hour],
  [limit('Your hourly quota is used up', { headers: { 'retry-after': '3600' } }), hour],
  [limit('Limit', { headers: { 'retry-after': 'Sat, 02 Jan 2027 01:00:00 GMT' } }), 2 * hour],
  [limit('Limit', { headers: { 'retry-after': '2', 'retry-after-ms': '1500' } }), 1500],
  [limit('Limit', { retryAfterMs: 240_000 }), 4 * minute],
  [limit('Try again in 4 minutes', { retryAfterMs: 1000 }), 4 * minute],
  [{ message: "You've hit your limit · resets 4am (Europe/Berlin)" }, 4 * hour],
  [limit('Limit reached, resets 12:30pm (America/New_York)'), 18.5 * hour],
  [limit('Weekly limit: resets Jan 2, 9pm (Asia/Tokyo)'), 13 * hour],
  [
    limit('Your 5-hour limit will reset at 2027-01-02 15:04:05 UTC'),
    16 * hour + 4 * minute + 5 * second,
  ],
  [limit('It will reset at 2027-01-02 08:00:00 +08:00'), hour],
  [
    {
      status: 400,
      message:
        'You have reached your usage limits. You will regain access on 2027-01-02 at 00:00 UTC.',
    },
    hour,
  ],
])('%j lifts after %i ms', (error, ms) => {
  expect(refusalOf(error).cause).toBe('limit');
  expect(waitFor(error)).toEqual({ until: now + ms + 2 * second, isNamed: true, isTooLong: false });
});

test.each([
  [{ status: 402, message: 'Payment required', headers: { 'retry-after': '60' } }, 'account'],
  [
    limit('You exceeded your current quota, please check your plan and billing details.'),
    'account',
  ],
  [limit('Try again in 20s', { body: '{"code":"insufficient_quota"}' }), 'account'],
  [limit('Your credit balance is too low', { retryAfterMs: 1000 }), 'account'],
  [{ message: '401 Incorrect API key provided' }, 'account'],
  [limit('余额不足，请充值'), 'account'],
  [{ status: 400, message: 'tool_use ids were found without tool_result blocks' }, 'other'],
  [limit('Request too large: 90000 tokens, limit 30000 per min'), 'other'],
  [{ status: 404, message: 'Model unavailable' }, 'other'],
])('%j is never waited for: %s', (error, cause) => {
  expect([refusalOf(error).cause, waitFor(error)]).toEqual([cause, undefined]);
});

test.each([
  limit('Slow down'),
  { status: 529, message: 'Overloaded' },
  limit('Limit: 5 requests in 60 seconds'),
  limit('It will reset at 2026-12-30 10:00:00 UTC'),
  limit('Retry 3 of 5 failed'),
])('with %j the pauses grow from 30 s to 15 min, for 6 hours', (error) => {
  const pauses = [];
  for (let [at, count] = [now, 0]; ; count++) {
    const { until, isNamed, isTooLong } = waitAfter(refusalOf(error), at, { count, since: now });
    expect(isNamed).toBeUndefined();
    if (isTooLong) break;
    pauses.push((until - at) / minute);
    at = until;
  }
  expect(pauses).toEqual([0.5, 1, 2, 4, 8, ...Array(22).fill(15)]);
});

test('a time with no zone is only a hint: the tries begin at once, and go on until then', () => {
  const local = new Date(now + 9 * hour - new Date(now).getTimezoneOffset() * minute);
  const error = limit(
    `已达到使用上限。限额将在 ${local.toISOString().slice(0, 19).replace('T', ' ')} 重置`,
  );
  expect(waitFor(error)).toMatchObject({ until: now + 30 * second });
  const late = waitAfter(refusalOf(error), now + 8.9 * hour, { count: 40, since: now });
  expect(late).toEqual({ until: now + 9 * hour + 2 * second, isTooLong: false });
});

test('a limit that lifts after more than a day is too long, and so are a day of wrong times', () => {
  expect(waitFor(limit('Try again in 3 days'))).toMatchObject({ isNamed: true, isTooLong: true });
  expect(waitFor(limit('Try again in 1 hour'), { count: 24, since: now - day }).isTooLong).toBe(
    true,
  );
});

test('a provider that keeps saying "in a second" is asked less and less often', () => {
  expect(waitFor(limit('Try again in 1s'), { count: 5, since: now }).until).toBe(now + 4 * minute);
});

test('a huge or odd error is read without fault', () => {
  for (const message of [
    'retry in '.repeat(50_000),
    `try again in ${'1 '.repeat(50_000)}`,
    'resets 99:99 (No/Zone)',
    'resets 4am (No/Zone)',
  ]) {
    expect(waitFor(limit(message)).until).toBeLessThanOrEqual(now + 30 * second);
  }
});
