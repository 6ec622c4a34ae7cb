import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { Poller } from '@/lib/watch/poller';

beforeEach(() => vi.useFakeTimers());
afterEach(() => vi.useRealTimers());

function polling(failure) {
  const startedAt = Date.now();
  const lifetime = new AbortController();
  const server = { failure, polls: [], end: () => lifetime.abort() };
  const read = async () => {
    server.polls.push((Date.now() - startedAt) / 1000);
    return server.failure;
  };
  server.poller = new Poller(read, () => 6000, lifetime.signal);
  server.poller.pollSoon();
  return server;
}

test('it polls every 6 s, takes many hints as one, and ends', async () => {
  const { poller, polls, end } = polling();
  for (let tab = 0; tab < 10; tab++) poller.pollSoon();
  await vi.advanceTimersByTimeAsync(13_000);
  end();
  await vi.advanceTimersByTimeAsync(60_000);
  expect(polls).toEqual([0, 6, 12]);
});

test('it backs off, whatever the hints, and recovers', async () => {
  const server = polling({ cause: 'unreachable' });
  await vi.advanceTimersByTimeAsync(40_000);
  server.poller.pollSoon();
  await vi.advanceTimersByTimeAsync(40_000);
  server.failure = undefined;
  await vi.advanceTimersByTimeAsync(16_000);
  expect(server.polls).toEqual([0, 2, 6, 14, 30, 60, 90, 96]);
});

test('Retry-After holds even against Retry', async () => {
  const { poller, polls } = polling({ cause: 'rate-limited', retryAfterMs: 45_000 });
  await vi.advanceTimersByTimeAsync(1000);
  poller.pollNow();
  await vi.advanceTimersByTimeAsync(50_000);
  expect(polls).toEqual([0, 45]);
});

test('a poll that gives way to a stop is put off, and not lost', async () => {
  const { poller, polls } = polling();
  await vi.advanceTimersByTimeAsync(1000);
  poller.pollSoon();
  poller.giveWay();
  await vi.advanceTimersByTimeAsync(1000);
  expect(polls).toEqual([0, 1.3]);
});
