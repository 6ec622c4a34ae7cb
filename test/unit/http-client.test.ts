import * as v from 'valibot';
import { expect, onTestFinished, test, vi } from 'vitest';
import { failureOf, ServerError } from '@/lib/model/failure';
import { delay, unlessAborted } from '@/lib/model/time';
import { HttpClient } from '@/lib/watch/http/http-client';

const origin = 'http://localhost:1';
const unreachable = () => vi.fn(() => Promise.reject(new ServerError({ cause: 'unreachable' })));
const answering = (body = '{}', init) => vi.fn(async () => new Response(body, init));
const clientWith = (direct, relay = unreachable()) => new HttpClient(origin, { direct, relay });

test.each(['//example.com/', 'http://localhost:2/', '/\\example.com/'])(
  '%s is never asked',
  async (path) => {
    const direct = answering();
    await expect(clientWith(direct).request(path, v.unknown())).rejects.toThrow('is not');
    expect(direct).not.toHaveBeenCalled();
  },
);

test('a GET finds the route that works, and a POST is sent on that one alone', async () => {
  const [direct, relay] = [unreachable(), answering()];
  const client = clientWith(direct, relay);
  await expect(client.request('/', v.unknown(), { json: {} })).rejects.toThrow('unreachable');
  expect(relay).not.toHaveBeenCalled();

  await client.request('/', v.unknown());
  await client.request('/', v.unknown(), { json: {} });
  expect([direct.mock.calls.length, relay.mock.calls.length]).toEqual([2, 2]);
});

test('one failure does not keep the worker on the relay', async () => {
  vi.useFakeTimers({ toFake: ['Date'] });
  onTestFinished(() => vi.useRealTimers());
  const direct = answering().mockImplementationOnce(unreachable());
  const client = clientWith(direct, answering());
  await client.request('/', v.unknown());
  expect(client.isRelayed).toBe(true);
  vi.advanceTimersByTime(6000);
  await client.request('/', v.unknown());
  expect(client.isRelayed).toBe(false);
});

test('a response of the wrong shape names its field', async () => {
  const request = clientWith(answering('{"a":[1]}')).request(
    '/',
    v.object({ a: v.array(v.string()) }),
  );
  await expect(request).rejects.toMatchObject({
    failure: { cause: 'not-understood', detail: expect.stringMatching(/^a\.0: /) },
  });
});

test("Retry-After as a date goes by the server's clock", async () => {
  const headers = {
    date: 'Mon, 01 Jan 2001 00:00:00 GMT',
    'retry-after': 'Mon, 01 Jan 2001 00:01:00 GMT',
  };
  const request = clientWith(answering('', { status: 429, headers })).request('/', v.unknown());
  await expect(request).rejects.toMatchObject({
    failure: { cause: 'rate-limited', retryAfterMs: 60_000 },
  });
});

const streamOf = (source) =>
  answering(new ReadableStream(source), { headers: { 'content-type': 'text/event-stream' } });
const listen = (direct, onData) =>
  clientWith(direct).stream('/', {
    signal: new AbortController().signal,
    silenceMs: 60_000,
    onData,
  });

test('events survive being cut anywhere, even inside a character', async () => {
  const bytes = [...new TextEncoder().encode(':\n\ndata: "停止"\r\n\r\ndata: 2\n\n')];
  const events = [];
  const pull = (stream) =>
    bytes.length > 0 ? stream.enqueue(Uint8Array.of(bytes.shift())) : stream.close();
  await listen(streamOf({ pull }), (batch) => events.push(...batch));
  expect(events).toEqual(['"停止"', '2']);
});

test('an event that never ends is refused', async () => {
  const pull = (stream) => stream.enqueue(new TextEncoder().encode(`data: ${'x'.repeat(1e6)}`));
  await expect(listen(streamOf({ pull }), () => {})).rejects.toThrow('too-large');
});

test('what is tried on both routes goes by safety, not by method', async () => {
  const relay = answering();
  const send = (options) => clientWith(unreachable(), relay).request('/', v.unknown(), options);
  await expect(send({ method: 'GET', isSafe: false })).rejects.toThrow('unreachable');
  expect(relay).not.toHaveBeenCalled();
  await send({ json: {}, isSafe: true });
  expect(relay).toHaveBeenCalledOnce();
});

test("a deadline grows with the link's round trip, and not with a slow command", async () => {
  vi.useFakeTimers();
  onTestFinished(() => vi.useRealTimers());
  const client = clientWith((_, signal) => unlessAborted(delay(5000), signal).then(answering()));
  const outcome = async (options) => {
    const request = client.request('/', v.unknown(), options).then(() => 'ok', failureOf);
    await vi.advanceTimersByTimeAsync(5000);
    return request;
  };
  await outcome({ json: {} });
  expect(await outcome({ deadlineMs: 2000 })).toEqual({ cause: 'no-answer' });
  await outcome();
  expect(await outcome({ deadlineMs: 2000 })).toBe('ok');
});

test('nothing is sent once the watcher has ended', async () => {
  const direct = answering();
  const client = new HttpClient(origin, { direct }, AbortSignal.abort());
  await expect(client.request('/', v.unknown(), { json: {} })).rejects.toThrow();
  expect(direct).not.toHaveBeenCalled();
});

test('a body that breaks off is the link, and a mistake of ours is not', async () => {
  const broken = streamOf({ pull: (stream) => stream.error(new TypeError('terminated')) });
  expect(await listen(broken, () => {}).catch(failureOf)).toEqual({ cause: 'unreachable' });
  const pull = (stream) => stream.enqueue(new TextEncoder().encode('data: 1\n\n'));
  const mistake = listen(streamOf({ pull }), (events) => events.missing());
  expect(await mistake.catch(failureOf)).toMatchObject({ cause: 'internal' });
});
