import { checkSource } from '../backends/custom/format/check';
import { refusedTrial, tryProfile } from '../backends/custom/trial';
import type { Commands } from '../messages';
import { isWatched } from '../settings/settings';
import { isGranted } from '../settings/sites';
import { text } from '../text';
import { direct } from '../transport/direct';
import { relay } from '../transport/relay';
import { Server } from '../transport/server';
import type { Hub } from '../watch/hub';
import { keyOf } from '../watch/view';

/** Tries a profile, saved or not, by the routes that its watcher would take. */
export async function testProfile(
  hub: Hub,
  { source, session }: Parameters<Commands['testProfile']>[0],
) {
  const { profile } = checkSource(source);
  if (!profile) return refusedTrial(text('profile_trouble_broken'));
  const { origin } = profile;
  if (!isWatched(hub.settings, origin) || !(await isGranted(origin))) {
    return refusedTrial(text('profile_test_not_enabled', origin));
  }
  const tabIds = () => hub.watchers.get(keyOf({ origin }))?.tabs.ids() ?? [];
  return tryProfile(profile, new Server(origin, { direct, relay: relay(tabIds) }), session);
}
