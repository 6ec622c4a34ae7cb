import type { Route } from './route';
import { ServerError } from './trouble';

/** Firefox keeps a page's Basic login from the worker, so only a tab can answer the challenge. */
export const lackingBasicLogin =
  (route: Route, exceptRealm?: string): Route =>
  async (request, signal) => {
    const response = await route(request, signal);
    const challenge = response.headers.get('www-authenticate') ?? '';
    const isBasic = response.status === 401 && /(^|,)\s*basic\b/i.test(challenge);
    const isExcepted = exceptRealm && challenge.includes(`realm="${exceptRealm}"`);
    if (isBasic && !isExcepted) throw new ServerError({ cause: 'needs-tab' });
    return response;
  };
