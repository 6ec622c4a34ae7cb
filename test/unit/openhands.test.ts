import { expect, onTestFinished, test, vi } from 'vitest';
import * as backend from '@/lib/backends/openhands/background';
import { replay } from './support/recorded.ts';

async function start() {
  const sockets = [];
  vi.stubGlobal(
    'WebSocket',
    class extends EventTarget {
      constructor() {
        super();
        sockets.push(this);
      }
      close() {}
    },
  );
  onTestFinished(() => void vi.unstubAllGlobals());
  return Object.assign(await replay('openhands', backend), { sockets });
}

const tailOf = ({ responses, ids }, title) =>
  Object.entries(responses).find(([path]) => path.includes(`${ids[title]}/events`))[1];

test.each([
  ['Answered', { phase: 'idle', earlyEnd: undefined }],
  ['Hangs', { phase: 'running', calls: Array(2).fill({ tool: 'terminal', timeoutMs: 3_610_000 }) }],
  ['Asks', { question: { text: { args: ['rm -r build'] } } }],
  [
    'Refused',
    { earlyEnd: { kind: 'refused', mayPass: false, message: expect.stringContaining('credit') } },
  ],
  ['Call as text', { earlyEnd: { kind: 'call-as-text' } }],
  ['Loops', { phase: 'idle', earlyEnd: { kind: 'looped' } }],
])('%s', async (title, actor) => {
  expect(await (await start()).actor(title)).toMatchObject(actor);
});

test("a call is dated truly, though the server's zone is not ours", async () => {
  const { calls } = await (await start()).actor('Hangs');
  expect(Date.now() - calls[0].startedAt).toBeGreaterThan(0);
  expect(Date.now() - calls[0].startedAt).toBeLessThan(120_000);
});

test('a command with no limit is printing for as long as it is open', async () => {
  expect((await (await start()).actor('Prints')).progress.at).toBe(Date.now());
});

test('a poll finds what runs and what asks, and opens no socket during a call', async () => {
  const { connection, sockets } = await start();
  const titles = (await connection.poll([], [])).map(({ title }) => title);
  expect([titles.sort(), sockets]).toEqual([['Asks', 'Hangs', 'Prints'], []]);
});

test("a model's silence counts only once its socket has answered, and it gets no second", async () => {
  const link = await start();
  const tail = tailOf(link, 'Hangs');
  tail.items = tail.items.slice(tail.items.findIndex(({ kind }) => kind === 'ObservationEvent'));
  await link.actor('Hangs');
  expect((await link.actor('Hangs')).progress.observedAt).toBe(0);
  expect(link.sockets).toHaveLength(1);
  await vi.advanceTimersByTimeAsync(9000);
  link.sockets[0].onmessage({ data: '{"kind": "StreamingDeltaEvent", "content": "a"}' });
  expect((await link.actor('Hangs')).progress).toEqual({ at: Date.now(), observedAt: undefined });
});

const hang = (signal) => new Promise((_, reject) => signal.addEventListener('abort', reject));

async function pollThrough({ connection }, ids) {
  const polled = connection.poll(ids, ids).catch(({ failure }) => failure);
  await vi.advanceTimersByTimeAsync(12_000);
  return polled;
}

test('with its threads used up, a run in a call blocks it, and one read is left waiting', async () => {
  const link = await start();
  const ids = [link.ids.Hangs, link.ids.Answered];
  await link.connection.poll(ids, ids);
  await link.reconnect();
  link.fault = (path, signal) => (path === '/health' ? Response.json({}) : hang(signal));
  const [hung, other] = await pollThrough(link, ids);
  expect(hung.actors[0]).toMatchObject({ isBlocking: true, calls: { length: 2 } });
  expect(other.failure.text.key).toBe('openhands_exhausted');

  link.sent.length = 0;
  await pollThrough(link, ids);
  await link.connection.inspect(ids[0]);
  expect(link.sent.map(({ path }) => path)).toEqual(['/health']);
});

test.each([
  ['is dead', (_, signal) => hang(signal)],
  ['was slow once', (path, signal) => (path.includes('events') ? hang(signal) : undefined)],
])('a server that %s blames no run', async (_, fault) => {
  const link = await start();
  link.responses['/health'] = {};
  await link.actor('Hangs');
  link.fault = fault;
  expect(await pollThrough(link, [link.ids.Hangs])).toEqual({ cause: 'no-answer' });
});
