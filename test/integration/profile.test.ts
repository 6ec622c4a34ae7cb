import { expect, onTestFinished, test, vi } from 'vitest';
import { fakeBrowser } from 'wxt/testing/fake-browser';
import { edited } from '../unit/support/profiles.ts';
import { respond } from './harness/network.ts';
import { createWorld, origin, pass, until } from './harness/world.ts';

test('a profile that could not be loaded is loaded again by the next poll', async () => {
  const { network, open, end } = createWorld();
  onTestFinished(end);
  network.servers.set(origin, (_request, reply) => respond(reply, 200, { status: 'busy' }));
  const { local } = fakeBrowser.storage;
  await local.set({ profiles: { [origin]: edited({ origin }) } });
  await pass(1000);

  const get = local.get.bind(local);
  const broken = vi
    .spyOn(local, 'get')
    .mockImplementation((key) =>
      key === 'profiles' ? Promise.reject(new Error('IO error')) : get(key),
    );
  const tab = open(undefined, { backend: 'custom', sessionId: 's' });
  await until(() => tab.server?.failure);
  broken.mockRestore();
  await until(() => tab.view);
  expect([tab.state, tab.server.failure]).toEqual(['working', undefined]);
});
