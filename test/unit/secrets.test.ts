import * as v from 'valibot';
import { expect, onTestFinished, test, vi } from 'vitest';
import { Credentials } from '@/lib/watch/http/credentials';
import { HttpClient } from '@/lib/watch/http/http-client';

const token = 'k3y/Zq+8w==';
const basic = (password) => ({
  authorization: `Basic ${Buffer.from(`opencode:${password}`).toString('base64')}`,
});

function clientOf(credentials, body, init?) {
  const routes = { direct: async () => new Response(body, init), relay: vi.fn() };
  return new HttpClient('http://localhost:1', routes, undefined, credentials);
}

const read = (headers, json) =>
  clientOf(new Credentials(headers), JSON.stringify(json)).request('/', v.unknown());

test.each([
  ['a token', { authorization: `Bearer ${token}` }, 'Bearer k3y/Zq+8w', 'Bearer …'],
  ['a token after a name', { authorization: 'Token token="ab12cd34"' }, 'is ab12cd34', 'is …'],
  ['a session id', { 'X-Session-Id': 'ab12cd34' }, 'is ab12cd34', 'is …'],
  ['a Basic password', basic('hunter2'), 'curl -u opencode:hunter2', 'curl -u opencode:…'],
  ['a password in UTF-8', basic('密码 pass'), 'p=%E5%AF%86%E7%A0%81+pass', 'p=…'],
])('%s is removed from values and keys', async (_, headers, said, left) => {
  expect(await read(headers, { [said]: [said, 1, null] })).toEqual({ [left]: [left, 1, null] });
});

test.each([
  ['a short value', { 'x-shard': '1' }],
  ['a workspace', { 'X-Workspace': 'north-2041' }],
  ['an id', { 'X-Team-Id': 'north-2041' }],
  ['a password that is one of the words of the app', basic('running')],
  ['a password that is the name of a folder', basic('shop2024')],
])('%s leaves what requests depend on whole', async (_, headers) => {
  const json = { id: 'north-2041:1', status: 'running', directory: '/home/me/shop2024', count: 1 };
  expect(await read(headers, json)).toEqual(json);
});

test('even a plain word is removed from an error', async () => {
  const client = clientOf(new Credentials(basic('running')), 'Bad: running', { status: 500 });
  await expect(client.request('/', v.unknown())).rejects.toMatchObject({ body: 'Bad: …' });
});

test('a token that was replaced or dropped is still removed', async () => {
  const credentials = new Credentials({ 'x-key': 'first-key' });
  const lender = () => {};
  credentials.offer(lender, { 'x-key': 'second-key' });
  credentials.offer(lender, {});
  const client = clientOf(credentials, '["first-key", "second-key"]');
  expect(await client.request('/', v.unknown())).toEqual(['…', '…']);
});

test("it is removed from a stream's events and a socket's messages", async () => {
  const said = JSON.stringify({ output: `KEY=${encodeURIComponent(token)}` });
  const client = clientOf(new Credentials({ 'x-key': token }), `data: ${said}\n\n`, {
    headers: { 'content-type': 'text/event-stream' },
  });
  const { signal } = new AbortController();
  const heard = [];
  await client.stream('/', { signal, silenceMs: 1000, onData: (data) => heard.push(...data) });

  class Socket extends EventTarget {
    constructor() {
      super();
      queueMicrotask(() => {
        this.onmessage({ data: said });
        this.dispatchEvent(new Event('close'));
      });
    }
  }
  vi.stubGlobal('WebSocket', Socket);
  onTestFinished(() => vi.unstubAllGlobals());
  await client.socket('/', { signal, greeting() {}, onMessage: (text) => heard.push(text) });
  expect(heard).toEqual(Array(2).fill('{"output":"KEY=…%3D%3D"}'));
});
