import { delay, second } from '@/lib/model/time';
import type { StopRequests } from './backend';
import type { TabRequest } from './platform';
import { reconnectMs } from './tabs';

/** A loading page has been recognised by then, if it ever is. */
export const requestLifeMs = 30 * second;

/** A stop that the app's page asked for at `at`, on a link this slow. */
export interface SentStop {
  sessionId: string;
  actorId: string;
  at: number;
  roundTripMs: number;
}

interface Deps {
  /** Whether the tab is this watcher's, and not one with another login. */
  hasTab(tabId: number): boolean;
  onPrompt(sessionId: string, actorId: string, at: number): void;
  onStop(stop: SentStop): void;
  roundTripMs(): number;
}

/** Reads the stops and the prompts out of the requests of the app's own pages. */
export class AppRequests {
  private held: (TabRequest & { roundTripMs: number })[] = [];
  private hasPolled = false;

  constructor(
    private readonly matcher: StopRequests,
    private readonly deps: Deps,
  ) {}

  take(request: TabRequest) {
    // From any tab, at once: a missed prompt could get its run stopped.
    const { sessionId, actorId } = this.matcher.prompted?.(request) ?? {};
    if (sessionId) this.deps.onPrompt(sessionId, actorId ?? sessionId, request.at);
    this.held.push({ ...request, roundTripMs: this.deps.roundTripMs() });
    this.release();
  }

  /** A backend may need to have read its sessions to tell whom a stop is for. */
  notePoll() {
    this.hasPolled = true;
    this.release();
  }

  /** Gives a request that is still held time to be read. It may be a Stop. */
  async awaitHeld() {
    const waitMs = (this.held.at(-1)?.at ?? 0) + reconnectMs - Date.now();
    if (waitMs > 0) await delay(waitMs);
  }

  /** Call it when a tab has come: its Stop works before its page has been recognised. */
  release() {
    const recent = this.held.filter(({ at }) => Date.now() - at < requestLifeMs);
    const isReady = ({ tabId }: TabRequest) => this.hasPolled && this.deps.hasTab(tabId);
    this.held = recent.filter((request) => !isReady(request));
    for (const request of recent.filter(isReady)) {
      const { sessionId, actorId } = this.matcher.match(request) ?? {};
      if (sessionId === undefined) continue;
      // The link may have become faster since, and that doesn't speed up what is on its way.
      const roundTripMs = Math.max(request.roundTripMs, this.deps.roundTripMs());
      this.deps.onStop({ sessionId, actorId: actorId ?? sessionId, at: request.at, roundTripMs });
    }
  }
}
