import { claimOrigin } from './origin-rule';
import { fetchOptions, type Route } from './route';
import { ServerError } from './trouble';

/** The worker's own connections, which stay free when the page has used up its six. */
export const direct: Route = async (request, signal) => {
  await claimOrigin(new URL(request.url).origin);
  try {
    return await fetch(request.url, fetchOptions(request, signal));
  } catch {
    signal.throwIfAborted();
    throw new ServerError({ cause: 'unreachable' });
  }
};
