import { beforeEach, expect, test, vi } from 'vitest';
import { fakeBrowser } from 'wxt/testing/fake-browser';
import { storedSettings } from '@/lib/storage/settings';
import {
  changeSite,
  enableRequestedSite,
  enableSite,
  noteSite,
  replaceSettings,
  seenSites,
} from '@/lib/storage/sites';

const permissions = vi.hoisted(() => ({ request: vi.fn(), contains: vi.fn(), remove: vi.fn() }));
vi.mock('webextension-polyfill', () => ({ default: { permissions } }));
beforeEach(() => {
  fakeBrowser.reset();
  vi.resetAllMocks();
});

const origin = 'https://agents.test';
const sites = async () => (await storedSettings.getValue()).sites;

test('a denied prompt adds no site, and changes none', async () => {
  permissions.request.mockResolvedValue(false);
  expect(await enableSite(origin)).toBe(false);
  expect(await sites()).toEqual({});
  await changeSite(origin, { paused: true });
  await enableSite(origin);
  expect(await sites()).toEqual({ [origin]: { paused: true } });
});

test('when the prompt closes the popup, the site is added only once it is granted', async () => {
  permissions.request.mockReturnValue(new Promise(() => {}));
  void enableSite(origin);
  await vi.waitFor(async () =>
    expect(await fakeBrowser.storage.session.get()).toEqual({ requestedSite: origin }),
  );
  permissions.contains.mockResolvedValue(false);
  await enableRequestedSite();
  expect(await sites()).toEqual({});
  permissions.contains.mockResolvedValue(true);
  await enableRequestedSite();
  expect(await sites()).toEqual({ [origin]: { enabled: true } });
});

test('an import gives back the hosts that it no longer enables on any port', async () => {
  const [dropped, off, local] = ['https://dropped.test', 'https://off.test', 'http://localhost:1'];
  for (const site of [origin, dropped, off, local]) {
    await changeSite(site, { enabled: true });
    await noteSite(site, 'custom');
  }
  const imported = { [`${origin}:8443`]: { enabled: true }, [off]: { stuckS: 60 } };
  await replaceSettings({ ...(await storedSettings.getValue()), sites: imported });
  expect(await sites()).toEqual(imported);
  expect(permissions.remove.mock.calls).toEqual([[{ origins: [`${dropped}/*`, `${off}/*`] }]]);
  expect(await seenSites.getValue()).toEqual({ [local]: 'custom' });
});
