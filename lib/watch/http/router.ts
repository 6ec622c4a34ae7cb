import { hasCause, ServerError } from '@/lib/model/failure';
import { minute, second } from '@/lib/model/time';
import type { WireRequest } from '@/lib/platform/relay';

/** A way to a server. It rejects with a `ServerError` when it can't get a response. */
export type Route = (request: WireRequest, signal: AbortSignal) => Promise<Response>;

/** Firefox keeps a page's Basic login from the worker, so only a tab can answer the challenge. */
export const withoutBasicLogin =
  (route: Route, exceptRealm?: string): Route =>
  async (request, signal) => {
    const response = await route(request, signal);
    const challenge = response.headers.get('www-authenticate') ?? '';
    const isBasic = response.status === 401 && /(^|,)\s*basic\b/i.test(challenge);
    const isExcepted = exceptRealm && challenge.includes(`realm="${exceptRealm}"`);
    if (isBasic && !isExcepted) throw new ServerError({ cause: 'needs-tab' });
    return response;
  };

const firstRetryMs = 5 * second;
const longestRetryMs = 5 * minute;

/** Sends by the worker's own route where it works, and otherwise through a tab. */
export class Router {
  /** The relay shares the page's six connections, so it is left again as soon as may be. */
  isRelayed: boolean;
  private directFailures = 0;
  private retryDirectAt = 0;

  constructor(
    /** Absent where the worker doesn't share the tab's login. */
    public direct: Route | undefined,
    private readonly relay: Route,
  ) {
    this.isRelayed = !direct;
  }

  /** Only a safe request tries the other route: a command that seemed to fail may have arrived. */
  async send(request: WireRequest, signal: AbortSignal, isSafe: boolean) {
    const { direct, relay, isRelayed } = this;
    if (!direct) return relay(request, signal);
    const usual = isRelayed ? relay : direct;
    if (!isSafe) return usual(request, signal);

    const errors = new Map<Route, unknown>();
    const isRelayFirst = isRelayed && Date.now() < this.retryDirectAt;
    for (const route of isRelayFirst ? [relay, direct] : [direct, relay]) {
      try {
        const response = await route(request, signal);
        this.noteSuccess(route === relay, errors.has(direct));
        return response;
      } catch (error) {
        if (route === relay) this.retryDirectAt = 0;
        if (!hasCause(error, 'unreachable', 'needs-tab')) throw error;
        errors.set(route, error);
      }
    }
    throw errors.get(usual);
  }

  private noteSuccess(isRelayed: boolean, directFailed: boolean) {
    this.isRelayed = isRelayed;
    if (!isRelayed) this.directFailures = 0;
    if (!directFailed) return;
    this.retryDirectAt =
      Date.now() + Math.min(longestRetryMs, firstRetryMs * 4 ** this.directFailures++);
  }
}
