import type { Route } from './route';
import { ServerError } from './trouble';

/** Firefox keeps a page's Basic login from the worker, so only a tab can answer the challenge. */
export const lackingBasicLogin =
  (route: Route): Route =>
  async (request, signal) => {
    const response = await route(request, signal);
    if (response.status === 401) throw new ServerError({ cause: 'needs-tab' });
    return response;
  };
