import { minute } from '@/lib/model/time';

/** Reconnecting costs the page some sixteen requests, and a second try shows no more. */
const restMs = minute;
let notBefore = 0;

/**
 * Has the page open a new stream and read its status and requests, as it does on its
 * way back from the back-forward cache. It doesn't read its transcript again: that takes a reload.
 */
export function reconnect() {
  if (Date.now() < notBefore) return;
  notBefore = Date.now() + restMs;
  for (const type of ['pagehide', 'pageshow']) {
    dispatchEvent(new PageTransitionEvent(type, { persisted: true }));
  }
}
