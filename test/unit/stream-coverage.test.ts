import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { StreamCoverage } from '@/lib/backends/kit/stream-coverage';

const start = 1_000_000;
const at = (seconds) => start + seconds * 1000;
beforeEach(() => vi.useFakeTimers({ now: start }));
afterEach(() => vi.useRealTimers());

/** A stream that gave each of `events`, as `[second, type]`. */
function after(...events) {
  const coverage = new StreamCoverage({}, { withLatency: (ms) => ms }, 10_000);
  for (const [seconds, type] of [[0, 'server.connected'], ...events]) {
    vi.setSystemTime(at(seconds));
    coverage.onEvent({ type });
  }
  return coverage;
}

test("a model's silence counts only once a heartbeat has followed its last word", () => {
  const writing = [
    [10, 'server.heartbeat'],
    [13, 'message.part.delta'],
  ];
  expect(after(...writing).observedAt(at(13))).toBe(at(10));
  expect(after(...writing, [20, 'server.heartbeat']).observedAt(at(13))).toBeUndefined();
});

test('silence stops counting when a heartbeat is overdue', () => {
  const coverage = after([10, 'server.heartbeat']);
  vi.setSystemTime(at(23));
  expect([coverage.isBlind, coverage.observedAt(at(1))]).toEqual([true, at(10)]);
});

test('a new connection proves nothing before its first heartbeat', () => {
  expect(after().observedAt()).toBe(0);
  const reconnected = after([10, 'server.heartbeat'], [18, 'server.connected']);
  expect([reconnected.observedAt(at(1)), reconnected.resumedAt]).toEqual([at(10), undefined]);
});

test('a long gap may have hidden progress', () => {
  expect(after([10, 'server.heartbeat'], [400, 'server.connected']).resumedAt).toBe(at(400));
});
