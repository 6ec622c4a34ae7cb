import type { PageRequest, StopRequests } from '@/lib/watch/backend';

/** The session that a request names. `route` is matched with `METHOD /path`, and captures the id. */
export function sessionAt(route: RegExp, { method, url }: Pick<PageRequest, 'method' | 'url'>) {
  const id = route.exec(`${method} ${url.pathname}`)?.[1];
  return id && decodeURIComponent(id);
}

/** For an app whose stops and prompts can be told by their routes alone. */
export const stopRoutes = (routes: {
  graceMs: number;
  stop: RegExp;
  prompt?: RegExp;
}): StopRequests => {
  const { graceMs, stop, prompt } = routes;
  const addresseeAt = (route: RegExp) => (request: PageRequest) => {
    const sessionId = sessionAt(route, request);
    return sessionId ? { sessionId } : undefined;
  };
  return { graceMs, match: addresseeAt(stop), prompted: prompt && addresseeAt(prompt) };
};
