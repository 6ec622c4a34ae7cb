import browser from 'webextension-polyfill';
import { second } from '@/lib/model/time';
import { isWorkerOutdated } from '@/lib/platform/build';

/** A content script can't reload the extension, but one of the extension's pages can, in a frame. */
export async function replaceOutdatedWorker() {
  if (!(await isWorkerOutdated())) return;
  const frame = document.createElement('iframe');
  frame.src = browser.runtime.getURL('reload.html');
  frame.style.display = 'none';
  document.documentElement.append(frame);
  setTimeout(() => frame.remove(), 10 * second);
}
