import type { Message } from '@/lib/model/message';
import type { Rules } from '@/lib/supervisor/events';
import type { PageRequest } from './backend';
import type { Route } from './http/router';
import type { Watcher } from './watcher';

/** All that a watcher needs from around it. `lib/background` backs this with the browser. */
export interface Platform {
  /** The ways to the server. `direct` is absent where only a tab has its login. */
  routes(tabIds: () => number[]): { direct?: Route; relay: Route };
  /**
   * Tells of the requests that the server's pages send to the backend's `requestPaths`, or to
   * `paths`. Those of the last moments come first, since a page is usable before it is recognised.
   */
  onPageRequest(
    paths: string[],
    listener: (request: TabRequest) => void,
    signal: AbortSignal,
  ): void;
  handedBack(onChange: () => void): HandedBackPrompts;
  /** The text of the user's profile for this server. */
  readProfile(): Promise<string | undefined>;
  rules(): Rules;
  translate(words: Message | string): string;
  /** The time between regular polls. */
  pollMs: number;
  /** Shows and stores the watcher's state, and then passes on its news. */
  publish(watcher: Watcher): Promise<void>;
}

export interface TabRequest extends PageRequest {
  at: number;
}

/** Prompts that a stop took off a queue, until a composer has them. */
export interface HandedBackPrompts {
  load(): Promise<void>;
  has(sessionId: string): boolean;
  keep(sessionId: string, prompts: string[]): Promise<void>;
  forget(sessionId: string, prompts: string[]): Promise<void>;
  claim(sessionId: string, tabId: number): Promise<string[]>;
}
