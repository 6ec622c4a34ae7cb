import browser, { type Runtime } from 'webextension-polyfill';
import { storage } from 'wxt/utils/storage';
import { keyOf } from '@/lib/model/views';
import { type OfferRef, onMessage } from '@/lib/platform/messages';
import { saveTimes, type UnsavedTimes, unsavedTimesPort } from '@/lib/storage/times';
import { isOwnPage, placeOf } from './senders';

// Keeps what the user was typing when a page closed.

function saveTimesOnClose(port: Runtime.Port) {
  let unsaved: UnsavedTimes | undefined;
  port.onMessage.addListener((message) => {
    unsaved = message as UnsavedTimes;
  });
  port.onDisconnect.addListener(() => {
    if (!unsaved?.entries.length) return;
    const times = unsaved.entries.map(([name, seconds]) => [name, seconds ?? undefined]);
    void saveTimes(unsaved.owner, Object.fromEntries(times));
  });
}

/** In `storage.session`, which tabs can't read and which never reaches the disk. */
function editKey(
  { session: { server, sessionId }, offerId }: OfferRef,
  sender: Runtime.MessageSender,
) {
  if (!isOwnPage(sender) && keyOf(placeOf(sender)) !== server) throw new Error('Not your server');
  return `session:edit ${server} ${sessionId} ${offerId}` as const;
}

export function keepTypedText() {
  browser.runtime.onConnect.addListener((port) => {
    const { name, sender } = port;
    if (name === unsavedTimesPort && sender && isOwnPage(sender)) saveTimesOnClose(port);
  });
  onMessage('getEditedPrompt', ({ data, sender }) =>
    storage.getItem<string>(editKey(data, sender)),
  );
  onMessage('setEditedPrompt', ({ data, sender }) =>
    storage.setItem(editKey(data, sender), data.text),
  );
}
