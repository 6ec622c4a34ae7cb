import browser, { type Runtime } from 'webextension-polyfill';
import { storage } from 'wxt/utils/storage';
import { keyOf } from '@/lib/model/views';
import { type OfferRef, onMessage } from '@/lib/platform/messages';
import { saveFigures, type UnsavedFigures, unsavedFiguresPort } from '@/lib/storage/figures';
import { isOwnPage, placeOf } from './senders';

// Keeps what the user was typing when a page closed.

function saveFiguresOnClose(port: Runtime.Port) {
  let unsaved: UnsavedFigures | undefined;
  port.onMessage.addListener((message) => {
    unsaved = message as UnsavedFigures;
  });
  port.onDisconnect.addListener(() => {
    if (!unsaved?.entries.length) return;
    const figures = unsaved.entries.map(([name, value]) => [name, value ?? undefined]);
    void saveFigures(unsaved.owner, Object.fromEntries(figures));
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
    if (name === unsavedFiguresPort && sender && isOwnPage(sender)) saveFiguresOnClose(port);
  });
  onMessage('getEditedPrompt', ({ data, sender }) =>
    storage.getItem<string>(editKey(data, sender)),
  );
  onMessage('setEditedPrompt', ({ data, sender }) =>
    storage.setItem(editKey(data, sender), data.text),
  );
}
