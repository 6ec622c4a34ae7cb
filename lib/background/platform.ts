import { second } from '@/lib/model/time';
import type { ServerId } from '@/lib/model/views';
import { translate } from '@/lib/platform/i18n';
import { HandedBack } from '@/lib/storage/handed-back';
import { isOn, type LookAfter } from '@/lib/storage/look-after';
import { storedProfiles } from '@/lib/storage/profiles';
import { budgetOn, type Settings } from '@/lib/storage/settings';
import { autoStopSecondsOf, stuckChoiceOf } from '@/lib/storage/sites';
import { thresholdsOn } from '@/lib/storage/thresholds';
import type { Rules } from '@/lib/supervisor/events';
import type { Platform } from '@/lib/watch/platform';
import type { PageRequests } from './page-requests';
import { direct } from './routes/direct';
import { relay } from './routes/relay';

interface Worker extends Pick<Platform, 'publish' | 'rules'> {
  pageRequests: PageRequests;
}

export function rulesOn(settings: Settings, origin: string, lookAfter?: LookAfter | null): Rules {
  const site = settings.sites[origin] ?? {};
  const choice = stuckChoiceOf(site);
  const looksAfter = isOn(lookAfter);
  return {
    thresholdsFor: thresholdsOn(settings, origin),
    autoStopMs: looksAfter || choice !== 'tell' ? autoStopSecondsOf(site) * second : undefined,
    carriesOn: looksAfter || choice === 'carry-on',
    carriesOnUntil: choice === 'carry-on' ? undefined : lookAfter?.until,
    tellsOfEnds: settings.notify.finished,
    budget: budgetOn(settings, origin),
  };
}

/** The browser, as the watcher of one server sees it. */
export const platformFor = (id: ServerId, { rules, pageRequests, publish }: Worker): Platform => ({
  // The worker shares no login with a container or a private window.
  routes: (tabIds) => ({ direct: id.cookieStore ? undefined : direct, relay: relay(tabIds) }),
  onPageRequest(paths, listener, signal) {
    pageRequests.hear(paths);
    pageRequests.subscribe(id.origin, listener, signal);
  },
  handedBack: (onChange) => new HandedBack(id, onChange),
  readProfile: async () => (await storedProfiles.getValue())[id.origin],
  rules,
  translate,
  pollMs: 6 * second,
  publish,
});
