import browser, { type Runtime } from 'webextension-polyfill';
import { metas } from '@/lib/backends/meta';
import profileMeta from '@/lib/backends/profile/meta';
import { keyOf } from '@/lib/model/views';
import { t } from '@/lib/platform/i18n';
import { logFailure } from '@/lib/platform/log';
import { type Commands, onMessage } from '@/lib/platform/messages';
import { allows } from '@/lib/storage/settings';
import type { Watcher } from '@/lib/watch/watcher';
import type { WatcherRegistry } from '../registry';
import { isOwnPage, placeOf } from './senders';
import { updateCompanion } from './update-companion';

type Sender = Runtime.MessageSender;
type DataOf<Name extends keyof Commands> = Parameters<Commands[Name]>[0];
type ServerCommand = {
  [Name in keyof Commands]: DataOf<Name> extends { server: string } ? Name : never;
}[Exclude<keyof Commands, 'goTo' | 'readAhead'>];

const serverCommands: {
  [Name in ServerCommand]: (watcher: Watcher, data: DataOf<Name>, sender: Sender) => unknown;
} = {
  // A plan outlasts the message that began it, and reports through the views.
  startAction: ({ sessions }, { request }) =>
    sessions.dispatch(request.sessionId, { type: 'request', request }),
  cancelAction: ({ actions }, { sessionId }) => actions.cancel(sessionId),
  consent: ({ sessions }, { sessionId, stepId }) =>
    sessions.dispatch(sessionId, { type: 'consent', stepId }),
  keepWaiting: ({ sessions }, { sessionId, actorId }) =>
    sessions.dispatch(sessionId, { type: 'keep-waiting', actorId }),
  tellWhenDone: ({ sessions }, { sessionId, actorId }) =>
    sessions.dispatch(sessionId, { type: 'tell-when-done', actorId }),
  keepStopped: ({ sessions }, { sessionId, actorId }) =>
    sessions.dispatch(sessionId, { type: 'keep-stopped', actorId }),
  cancelAutoStop: ({ sessions }, { sessionId, actorId }) =>
    sessions.dispatch(sessionId, { type: 'cancel-auto-stop', actorId }),
  waitOut: ({ sessions }, { sessionId, offerId }) =>
    sessions.dispatch(sessionId, { type: 'wait-out', offerId }),
  listModels: (watcher, { sessionId }) =>
    watcher
      .connection()
      .then(async (connection) => ({ models: await connection.models?.(sessionId) }))
      .catch((error) => ({ failure: logFailure('models', error) })),
  dismiss: ({ sessions }, { sessionId }) => sessions.dispatch(sessionId, { type: 'dismiss' }),
  dismissOutage: ({ sessions }) => sessions.dispatchToAll({ type: 'dismiss-outage' }),
  pollNow: ({ poller }) => poller.pollNow(),
  updateCompanion,
  // While a plan runs, they may yet turn out to have stayed on the server.
  claimPrompts: ({ prompts, sessions }, { sessionId }, sender) =>
    sessions.view(sessionId)?.journal ? [] : prompts.claim(sessionId, placeOf(sender).tabId),
  confirmPrompts: ({ prompts }, data) => prompts.forget(data.sessionId, data.prompts),
};

/** What tabs may ask, and what the popup may ask of any server. */
export function handleCommands(ready: Promise<WatcherRegistry>) {
  async function watcherFor(key: string, sender: Sender) {
    const mayAsk = isOwnPage(sender) || keyOf(placeOf(sender)) === key;
    const watcher = (await ready).watchers.get(key);
    if (!mayAsk || !watcher) throw new Error('That server is not watched');
    return watcher;
  }

  for (const name of Object.keys(serverCommands) as ServerCommand[]) {
    onMessage(name, async ({ data, sender }) => {
      const watcher = await watcherFor(data.server, sender);
      // An app's page has its own dialogs, and must have no second way to allow something.
      if ('request' in data && data.request.action === 'answer' && !isOwnPage(sender))
        return undefined as never;
      const result = await serverCommands[name](watcher, data as never, sender);
      // Saved before the reply, so that a sender whose worker is ended here asks again.
      await watcher.publish();
      return result as never;
    });
  }

  // It changes nothing, so nothing is saved.
  onMessage('readAhead', async ({ data, sender }) => {
    const { actions } = await watcherFor(data.server, sender);
    await actions.readAhead(data.sessionId).catch((error) => logFailure('read-ahead', error));
  });

  onMessage('stopClicked', async ({ data: { sessionId, at }, sender }) => {
    const watcher = await watcherFor(keyOf(placeOf(sender)), sender);
    const { stopRequests } = await watcher.connection();
    const { roundTripMs } = watcher.http;
    watcher.noteAppStop({ sessionId, actorId: sessionId, at, roundTripMs }, stopRequests.graceMs);
  });

  onMessage('getMessages', async () => {
    const path = `/_locales/${t('language').replace('-', '_')}/messages.json`;
    return (await fetch(path)).json();
  });

  onMessage('loadOverlay', async ({ data, sender }) => {
    const { settings } = await ready;
    const { origin, tabId } = placeOf(sender);
    const usable = data.filter((id) => allows(settings, origin, id));
    // What the user has set up comes before what recognises its app by itself.
    const meta = metas.get(usable.includes(profileMeta.id) ? profileMeta.id : (usable[0] ?? ''));
    if (!meta) return;
    const files = [`/overlay-${meta.folder}.js`];
    await browser.scripting.executeScript({ target: { tabId }, files });
  });
}
