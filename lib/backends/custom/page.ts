import type { CreatePage } from '../types';
import type { Profile } from './format/schema';
import { ownProfile } from './own-profile';
import { addressIn, sessionIdIn } from './session-url';

/** Apps often keep their Stop in the page between runs, hidden or disabled. */
function findLive(selector: string | undefined) {
  try {
    const all = selector ? [...document.querySelectorAll(selector)] : [];
    return all.filter((element) => element.checkVisibility() && !element.matches(':disabled'));
  } catch {
    // A selector that this browser can't read must not take Force stop down with it.
    return [];
  }
}

const createPage: CreatePage = async () => {
  const profile: Partial<Profile> = JSON.parse((await ownProfile()) ?? '{}');
  const { sessionUrl = '', stopButton, composer } = profile;
  const sessionId = () => sessionIdIn(sessionUrl, addressIn(location));
  const isStop = ({ type, target }: Event) =>
    type === 'click' && findLive(stopButton).some((button) => button.contains(target as Node));
  return {
    sessionId,
    isBusy: () => findLive(stopButton).length > 0,
    stopTarget: (event) => (isStop(event) ? sessionId() : undefined),
    composer: () => findLive(composer)[0] ?? findLive(stopButton)[0] ?? null,
    badges: () => [],
  };
};

export default createPage;
