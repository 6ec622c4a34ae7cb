import type { Runtime } from 'webextension-polyfill';
import { type AddOnAnswer, type Commands, onMessage } from '../messages';
import { allows } from '../settings/settings';
import { troubleOf } from '../transport/trouble';
import type { Hub } from '../watch/hub';
import { goTo } from './go-to';
import { isOwnPage } from './senders';
import { testProfile } from './test-profile';

async function tendAddOn(
  hub: Hub,
  { address, action }: Parameters<Commands['addOn']>[0],
): Promise<AddOnAnswer> {
  if (!allows(hub.settings, address.origin, address.backend)) return {};
  const watcher = hub.open(address);
  try {
    const { addOn } = await watcher.connection();
    if (action !== 'status') await addOn?.[action]();
    return { status: await addOn?.status() };
  } catch (error) {
    return { trouble: troubleOf(error) };
  } finally {
    hub.endIfNotNeeded(watcher);
  }
}

/** What only the popup and the options may ask. */
export function answerOwnPages(ready: Promise<Hub>) {
  const hubFor = (sender: Runtime.MessageSender) =>
    isOwnPage(sender) ? ready : Promise.reject(new Error('Not for web pages'));
  onMessage('goTo', async ({ data, sender }) => goTo(await hubFor(sender), data));
  onMessage('addOn', async ({ data, sender }) => tendAddOn(await hubFor(sender), data));
  onMessage('testProfile', async ({ data, sender }) => testProfile(await hubFor(sender), data));
}
