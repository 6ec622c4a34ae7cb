import { metas } from '@/lib/backends/meta';
import { delay, second } from '@/lib/model/time';
import { sendMessage } from '@/lib/platform/messages';
import { replaceOutdatedWorker } from './replace-worker';

/** The content scripts' own global, which the page can't see. */
const scope = globalThis as { newestDetector?: symbol };

async function recognise() {
  const found = [];
  for (const { id, detect } of metas.values()) if (await detect()) found.push(id);
  return found;
}

const nextMutation = () =>
  new Promise((resolve) => {
    new MutationObserver((_, observer) => resolve(observer.disconnect())).observe(document, {
      subtree: true,
      childList: true,
    });
  });

/** Asks for the overlay once the page shows an app, which may be only after hydration or a login. */
export async function detectApp() {
  // Each change of settings injects this script again.
  const self = Symbol();
  scope.newestDetector = self;
  // A prerendered page is not yet its tab's top frame, which is the only one that the worker serves.
  if ('prerendering' in document && document.prerendering) {
    await new Promise((resolve) => document.addEventListener('prerenderingchange', resolve));
  }
  while (scope.newestDetector === self) {
    const changed = nextMutation();
    const backends = await recognise();
    if (backends.length > 0) {
      void replaceOutdatedWorker();
      return sendMessage('loadOverlay', backends);
    }
    await Promise.all([changed, delay(second)]);
  }
}
