import browser, { type Runtime } from 'webextension-polyfill';
import { webOrigin } from '@/lib/model/origins';
import { privateStore } from '@/lib/model/views';

export const isOwnPage = ({ url }: Runtime.MessageSender) =>
  url?.startsWith(browser.runtime.getURL('')) ?? false;

/** Which server a tab may talk about. It comes from the browser, never from the message. */
export function placeOf({ tab, url, frameId }: Runtime.MessageSender) {
  const origin = webOrigin(url);
  if (tab?.id === undefined || frameId !== 0 || !origin) throw new Error('Not a web page');
  const isContainer = tab.cookieStoreId && tab.cookieStoreId !== 'firefox-default';
  const cookieStore = tab.incognito ? privateStore : isContainer ? tab.cookieStoreId : undefined;
  return { tabId: tab.id, origin, cookieStore };
}
