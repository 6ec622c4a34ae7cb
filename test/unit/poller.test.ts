import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { ServerError } from '@/lib/transport/trouble';
import { Poller } from '@/lib/watch/poller';

beforeEach(() => vi.useFakeTimers());
afterEach(() => vi.useRealTimers());

function polling(trouble) {
  const startedAt = Date.now();
  const lifetime = new AbortController();
  const server = { trouble, readings: [], end: () => lifetime.abort() };
  const read = async () => {
    server.readings.push((Date.now() - startedAt) / 1000);
    if (server.trouble) throw new ServerError(server.trouble);
  };
  server.poller = new Poller(read, () => {}, lifetime.signal);
  server.poller.readSoon();
  return server;
}

test('it reads every 6 s, takes many hints as one, and ends', async () => {
  const { poller, readings, end } = polling();
  for (let tab = 0; tab < 10; tab++) poller.readSoon();
  await vi.advanceTimersByTimeAsync(13_000);
  end();
  await vi.advanceTimersByTimeAsync(60_000);
  expect(readings).toEqual([0, 6, 12]);
});

test('it backs off, whatever the hints, and recovers', async () => {
  const server = polling({ cause: 'unreachable' });
  await vi.advanceTimersByTimeAsync(40_000);
  server.poller.readSoon();
  await vi.advanceTimersByTimeAsync(40_000);
  server.trouble = undefined;
  await vi.advanceTimersByTimeAsync(16_000);
  expect(server.readings).toEqual([0, 2, 6, 14, 30, 60, 90, 96]);
  expect(server.poller.trouble).toBeUndefined();
});

test('Retry-After holds even against Retry', async () => {
  const { poller, readings } = polling({ cause: 'rate-limited', retryAfterMs: 45_000 });
  await vi.advanceTimersByTimeAsync(1000);
  poller.readAt(Date.now());
  await vi.advanceTimersByTimeAsync(50_000);
  expect(readings).toEqual([0, 45]);
});

test('a reading that gives way to a stop is put off, and not lost', async () => {
  const { poller, readings } = polling();
  await vi.advanceTimersByTimeAsync(1000);
  poller.readSoon();
  poller.giveWay();
  await vi.advanceTimersByTimeAsync(1000);
  expect(readings).toEqual([0, 1.3]);
});
