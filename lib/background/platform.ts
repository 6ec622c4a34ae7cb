import { second } from '@/lib/model/time';
import type { ServerId } from '@/lib/model/views';
import { translate } from '@/lib/platform/i18n';
import { HandedBack } from '@/lib/storage/handed-back';
import { storedProfiles } from '@/lib/storage/profiles';
import { budgetOn, type Settings } from '@/lib/storage/settings';
import { thresholdsOn } from '@/lib/storage/thresholds';
import type { Platform } from '@/lib/watch/platform';
import type { PageRequests } from './page-requests';
import { direct } from './routes/direct';
import { relay } from './routes/relay';

interface Worker extends Pick<Platform, 'publish'> {
  settings(): Settings;
  pageRequests: PageRequests;
}

export function rulesOn(settings: Settings, origin: string) {
  const { autoStopS, carryOn = false } = settings.sites[origin] ?? {};
  const autoStopMs = autoStopS === undefined ? undefined : autoStopS * second;
  const budget = budgetOn(settings, origin);
  return { thresholdsFor: thresholdsOn(settings, origin), autoStopMs, carriesOn: carryOn, budget };
}

/** The browser, as the watcher of one server sees it. */
export const platformFor = (
  id: ServerId,
  { settings, pageRequests, publish }: Worker,
): Platform => ({
  // The worker shares no login with a container or a private window.
  routes: (tabIds) => ({ direct: id.cookieStore ? undefined : direct, relay: relay(tabIds) }),
  onPageRequest(paths, listener, signal) {
    pageRequests.hear(paths);
    pageRequests.subscribe(id.origin, listener, signal);
  },
  handedBack: (onChange) => new HandedBack(id, onChange),
  readProfile: async () => (await storedProfiles.getValue())[id.origin],
  rules: () => rulesOn(settings(), id.origin),
  translate,
  pollMs: 6 * second,
  publish,
});
