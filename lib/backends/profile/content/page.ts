import type { CreatePage } from '@/lib/content/backend';
import { sendWithRetry } from '@/lib/platform/commands';
import { fillHeaders, readItems } from '@/lib/profiles/headers';
import type { Profile } from '@/lib/profiles/schema';
import { addressIn, sessionIdIn } from '@/lib/profiles/session-url';
import { ownProfile } from '../meta';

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

function guessComposer() {
  const field = findVisible('textarea, [contenteditable=true]').findLast(
    (element) => element.getBoundingClientRect().top > innerHeight / 2,
  );
  return field?.closest('form') ?? field;
}

/** With the buttons that stand beside it, which room above it alone would pull out of line. */
function wholeRow(element: Element): Element {
  const row = element.parentElement;
  if (!row || row.childElementCount < 2 || row.clientHeight > innerHeight / 2) return element;
  const { display, flexDirection } = getComputedStyle(row);
  return display === 'flex' && flexDirection === 'row' ? wholeRow(row) : element;
}

export const createPage: CreatePage = async (signal) => {
  const profile: Partial<Profile> = JSON.parse((await ownProfile()) ?? '{}');
  const { sessionUrl = '', stopButton, composer, headers } = profile;
  const sessionId = () => sessionIdIn(sessionUrl, addressIn(location));
  const noticeStop = ({ isTrusted, target }: Event) => {
    const id = sessionId();
    const isStop = findLive(stopButton).some((button) => button.contains(target as Node));
    if (isTrusted && isStop && id)
      void sendWithRetry('stopClicked', { sessionId: id, at: Date.now() });
  };
  addEventListener('click', noticeStop, { capture: true, signal });
  return {
    sessionId,
    credentials: headers && (() => fillHeaders(headers, readItems(Object.values(headers)))),
    isBusy: () => findLive(stopButton).length > 0,
    composer() {
      const found = composer ? findVisible(composer)[0] : guessComposer();
      return found ? wholeRow(found) : null;
    },
  };
};
