import browser, { type Runtime } from 'webextension-polyfill';
import { apis } from '../backends/apis';
import { t } from '../i18n';
import { onMessage } from '../messages';
import { allows } from '../settings/settings';
import type { Hub } from '../watch/hub';
import { giveConsent, giveOrder } from '../watch/orders';
import { keyOf } from '../watch/view';
import type { Watcher } from '../watch/watcher';
import { dismiss, follow, keepWaiting, noteStopPressed, spare } from '../watch/wishes';
import { isOwnPage, placeOf } from './senders';

interface Message<Data> {
  data: Data;
  sender: Runtime.MessageSender;
}

export function answerCommands(ready: Promise<Hub>) {
  async function chooseBackend({ data, sender }: Message<string[]>) {
    const { settings } = await ready;
    const usable = data.filter(
      (id) => apis.has(id) && allows(settings, placeOf(sender).origin, id),
    );
    return usable.find((id) => apis.get(id)?.onSetUp) ?? usable[0];
  }

  /** Hands a command its watcher, once the sender is known to have a say over it. */
  const onWatcher =
    <Data extends { server: string }, Result>(act: (watcher: Watcher, data: Data) => Result) =>
    async ({ data, sender }: Message<Data>): Promise<Awaited<Result>> => {
      const mayAsk = isOwnPage(sender) || keyOf(placeOf(sender)) === data.server;
      const watcher = (await ready).watchers.get(data.server);
      if (!mayAsk || !watcher) throw new Error('That server is not watched');
      return await act(watcher, data);
    };

  onMessage('chooseBackend', chooseBackend);
  onMessage('lendMessages', async () => {
    const path = `/_locales/${t('language').replace('-', '_')}/messages.json`;
    return (await fetch(path)).json();
  });
  onMessage('loadOverlay', async (message) => {
    if (!(await chooseBackend(message))) return;
    const target = { tabId: placeOf(message.sender).tabId };
    await browser.scripting.executeScript({ target, files: ['/overlay.js'] });
  });

  // A ladder outlasts the message that began it, and reports through the views.
  onMessage(
    'order',
    onWatcher((watcher, { order }) => void giveOrder(watcher, order)),
  );
  onMessage(
    'consent',
    onWatcher((watcher, { sessionId }) => void giveConsent(watcher, sessionId)),
  );
  onMessage(
    'stopPressed',
    onWatcher((watcher, { sessionId, actorId, at }) =>
      noteStopPressed(watcher, sessionId, actorId, at),
    ),
  );
  onMessage(
    'keepWaiting',
    onWatcher((watcher, { sessionId }) => keepWaiting(watcher, sessionId)),
  );
  onMessage(
    'follow',
    onWatcher((watcher, { sessionId, actorId }) => follow(watcher, sessionId, actorId)),
  );
  onMessage(
    'cancelAutoStop',
    onWatcher((watcher, { sessionId }) => spare(watcher, sessionId)),
  );
  onMessage(
    'dismiss',
    onWatcher((watcher, { sessionId }) => dismiss(watcher, sessionId)),
  );
  onMessage(
    'readNow',
    onWatcher(({ poller }) => poller.readAt(Date.now())),
  );
  onMessage(
    'takePrompts',
    onWatcher(async (watcher, { sessionId }) => {
      const prompts = await watcher.surroundings.handedBack.take(watcher.address, sessionId);
      void watcher.publish();
      return prompts;
    }),
  );
}
