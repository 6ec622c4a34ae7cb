import '../setup/worker-globals.ts';
import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { storage } from 'wxt/utils/storage';
import { giveOrder } from '@/lib/background/actions/actions';
import { hasStopped } from '@/lib/background/actions/plan';
import { WatcherRegistry } from '@/lib/background/watch/registry';
import { noteStopPressed } from '@/lib/background/watch/wishes';
import { session } from './support/snapshots.ts';

const app = vi.hoisted(() => ({ name: 'App', connect: vi.fn() }));
vi.mock('@/lib/backends/apis', () => ({ apis: new Map([['app', app]]) }));

const running = (id) => ({ ...session({ id }), id });
const stopOf = (id) => ({ action: 'stop', sessionId: id, actorId: id });
const address = { origin: 'http://localhost:1', backend: 'app' };

beforeEach(async () => {
  await storage.clear('session');
  vi.useFakeTimers();
});
afterEach(() => vi.useRealTimers());

test('a revived worker goes on with the stop that was cut short, and repeats no newer one', async () => {
  const planned = [];
  app.connect.mockReturnValue({
    read: async () => [running('cut short'), running('newer')],
    readFresh: async (id) => running(id),
    plan(request) {
      planned.push(request.sessionId);
      const step = { id: 'abort', deadlineMs: 1000, verifyMs: 60_000, run: async () => {} };
      return { steps: [step], reached: hasStopped(request) };
    },
  });
  const journal = { request: stopOf('cut short'), startedAt: Date.now(), steps: [] };
  const records = [['cut short', { clocks: {}, timeline: [], journal }]];
  await storage.setItem('session:watchers', [{ address, isRelayed: true, store: { records } }]);

  // A relayed watcher waits for its tabs before it goes on, and the user need not.
  const registry = await WatcherRegistry.load();
  void giveOrder(registry.open(address), stopOf('newer'));
  await vi.advanceTimersByTimeAsync(5000);
  expect(planned).toEqual(['newer', 'cut short']);
});

test('an ignored Stop is flagged after 3 s, however long the whole server takes to read', async () => {
  app.connect.mockReturnValue({
    read: () => new Promise(() => {}),
    readFresh: async (id) => running(id),
  });
  const registry = await WatcherRegistry.load();
  const watcher = registry.open(address);
  const shown = [];
  registry.observers.add({ changed: () => shown.push(watcher.sessionView('s')?.state) });

  void noteStopPressed(watcher, 's', 's', Date.now());
  await vi.advanceTimersByTimeAsync(2999);
  expect(shown).not.toContain('stuck');
  await vi.advanceTimersByTimeAsync(1);
  expect(shown.at(-1)).toBe('stuck');
});
