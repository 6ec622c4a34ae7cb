import { minute, second } from '../time';
import type { Route, WireRequest } from './route';
import { hasCause } from './trouble';

const firstRetryMs = 5 * second;
const longestRetryMs = 5 * minute;

/** Sends by the worker's own route where it works, and otherwise through a tab. */
export class RouteChoice {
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

  /** Only a GET tries the other route: a command that seemed to fail may have arrived. */
  async send(request: WireRequest, signal: AbortSignal) {
    const { direct, relay, isRelayed } = this;
    if (!direct) return relay(request, signal);
    const usual = isRelayed ? relay : direct;
    if (request.method !== 'GET') return usual(request, signal);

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
