import '../setup/worker-globals.js';
import { expect, onTestFinished, test, vi } from 'vitest';
import { storage } from 'wxt/utils/storage';
import { hasStopped } from '@/lib/stop/plan';
import { Hub } from '@/lib/watch/hub';
import { giveOrder } from '@/lib/watch/orders';
import { session } from './support/snapshots.js';

const app = vi.hoisted(() => ({ name: 'App', connect: vi.fn() }));
vi.mock('@/lib/backends/apis', () => ({ apis: new Map([['app', app]]) }));

const running = (id) => ({ ...session({ id }), id });
const stopOf = (id) => ({ action: 'stop', sessionId: id, actorId: id });

test('a revived worker goes on with the stop that was cut short, and repeats no newer one', async () => {
  vi.useFakeTimers();
  onTestFinished(() => vi.useRealTimers());
  const planned = [];
  app.connect.mockReturnValue({
    read: async () => [running('cut short'), running('newer')],
    readFresh: async (id) => running(id),
    plan(order) {
      planned.push(order.sessionId);
      const step = { id: 'abort', deadlineMs: 1000, verifyMs: 60_000, run: async () => {} };
      return { steps: [step], reached: hasStopped(order) };
    },
  });
  const journal = { order: stopOf('cut short'), startedAt: Date.now(), steps: [] };
  const dossiers = [['cut short', { clocks: {}, timeline: [], journal }]];
  const address = { origin: 'http://localhost:1', backend: 'app' };
  await storage.setItem('session:watchers', [{ address, isRelayed: true, ledger: { dossiers } }]);

  // A relayed watcher waits for its tabs before it goes on, and the user need not.
  const hub = await Hub.load();
  void giveOrder(hub.open(address), stopOf('newer'));
  await vi.advanceTimersByTimeAsync(5000);
  expect(planned).toEqual(['newer', 'cut short']);
});
