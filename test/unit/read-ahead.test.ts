import { expect, onTestFinished, test, vi } from 'vitest';
import { idleActor } from '@/lib/model/snapshot';
import { hasStopped } from '@/lib/watch/actions/plan';
import { createWatcher } from '../contract/watcher.ts';

test.each([
  [80, 80],
  [199, 199],
  [200, 0],
])(
  'a click %i ms after the button went down rests on requests up to %i ms old',
  async (heldMs, ageMs) => {
    vi.useFakeTimers();
    const lifetime = new AbortController();
    onTestFinished(() => {
      lifetime.abort();
      vi.useRealTimers();
    });
    const ages = [];
    const connection = {
      stopRequests: {},
      plans: { stop: ({ request }) => ({ steps: [], reached: hasStopped(request) }) },
      readAhead: vi.fn(),
      async glance(id, since) {
        ages.push(Date.now() - since);
        return { id, path: '/', title: '', actors: [idleActor(id)] };
      },
    };
    const backend = { connect: async () => connection };
    const { actions, sessions } = createWatcher(backend, 'http://app', undefined, lifetime.signal);

    await actions.readAhead('s');
    await vi.advanceTimersByTimeAsync(heldMs);
    const request = { action: 'stop', sessionId: 's', actorId: 's' };
    sessions.dispatch('s', { type: 'request', request });
    await vi.advanceTimersByTimeAsync(0);
    expect(connection.readAhead.mock.calls).toEqual([['s']]);
    expect(ages).toEqual([ageMs]);
  },
);
