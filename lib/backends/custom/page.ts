import type { CreatePage } from '../types';
import type { Profile } from './format/schema';
import { ownProfile } from './own-profile';
import { addressIn, sessionIdIn } from './session-url';

function findVisible(selector: string | undefined) {
  try {
    const all = selector ? [...document.querySelectorAll(selector)] : [];
    return all.filter((element) => element.checkVisibility());
  } catch {
    // A selector that this browser can't read must not take Force stop down with it.
    return [];
  }
}

/** Apps often keep their Stop in the page between runs, hidden or disabled. */
const findLive = (selector: string | undefined) =>
  findVisible(selector).filter((element) => !element.matches(':disabled'));

/** Better than the window's corner, which is where most apps have their Stop. */
function guessComposer() {
  const field = findVisible('textarea, [contenteditable=true]').findLast(
    (element) => element.getBoundingClientRect().top > innerHeight / 2,
  );
  return field?.closest('form') ?? field;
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
    composer: () => (composer ? findVisible(composer)[0] : guessComposer()) ?? null,
    badges: () => [],
  };
};

export default createPage;
