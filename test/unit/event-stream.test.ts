import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { EventStream } from '@/lib/watch/http/event-stream';
import { HttpClient } from '@/lib/watch/http/http-client';
import { throttleUpdates } from '@/lib/watch/throttle-updates';

beforeEach(() => vi.useFakeTimers({ now: 100_000 }));
afterEach(() => vi.useRealTimers());

const pass = (ms) => vi.advanceTimersByTimeAsync(ms);
const { signal } = new AbortController();

async function listening() {
  const bodies = [];
  const direct = async (_, signal) => {
    const start = (body) => {
      bodies.push(body);
      signal.addEventListener('abort', () => body.error(signal.reason));
    };
    const headers = { 'content-type': 'text/event-stream' };
    return new Response(new ReadableStream({ start }), { headers });
  };
  const [events, pollSoon] = [[], vi.fn()];
  const stream = new EventStream(
    { http: new HttpClient('http://localhost:1', { direct }), signal, pollSoon },
    {
      path: '/',
      silenceMs: 10_000,
      reopenAfterMs: 5000,
      parse: (data) => (data === 0 ? undefined : data),
      onEvents: (batch) => events.push(...batch),
    },
  );
  const send = async (text) => {
    await pass(0);
    bodies.at(-1).enqueue(new TextEncoder().encode(`${text}\n\n`));
    await pass(0);
  };
  expect(stream.blindSince).toBe(0);
  await Promise.all([stream.open(), send('data: 0')]);
  return { stream, bodies, events, pollSoon, send };
}

test('heartbeats keep a stream alive; once they stop, it has shown nothing since the last', async () => {
  const { stream, send, pollSoon } = await listening();
  await pass(9000);
  await send(': beat');
  await pass(9000);
  expect([stream.blindSince, pollSoon.mock.calls.length]).toEqual([undefined, 0]);
  await pass(1000);
  expect([stream.blindSince, stream.isOpen, pollSoon.mock.calls.length]).toEqual([
    109_000,
    false,
    1,
  ]);
});

test("after an event that can't be read, the others arrive, but silence proves nothing", async () => {
  const { stream, send, events } = await listening();
  await pass(1000);
  await send('data: {\n\ndata: 1');
  await pass(1000);
  await send('data: 2');
  expect([events, stream.blindSince]).toEqual([[1, 2], 101_000]);
});

test('a stream that the server ends is not reopened at once, and then sees again', async () => {
  const { stream, bodies, send } = await listening();
  bodies[0].close();
  await pass(2000);
  await stream.open();
  expect(bodies).toHaveLength(1);
  await pass(3000);
  await Promise.all([stream.open(), send('data: 1')]);
  expect([bodies.length, stream.blindSince]).toEqual([2, undefined]);
});

test('a stream that we close was watched up to then, and asks for no poll', async () => {
  const { stream, pollSoon } = await listening();
  await pass(3000);
  stream.close();
  await pass(20_000);
  expect([stream.blindSince, pollSoon.mock.calls.length]).toEqual([103_000, 0]);
});

test('a burst of events is one update, which a change brings forward and output does not put off', async () => {
  const applied = [];
  const update = throttleUpdates((value) => applied.push([Date.now(), value]), vi.fn(), signal);
  update(() => 'a', 'output');
  await pass(500);
  update(() => 'b', 'change');
  update(() => 'c', 'output');
  await pass(5000);
  expect(applied).toEqual([[100_600, 'c']]);
});
