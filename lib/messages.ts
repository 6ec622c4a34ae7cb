import { defineExtensionMessaging } from '@webext-core/messaging';
import type { Trial } from './backends/custom/trial';
import type { AddOnStatus } from './backends/types';
import type { Catalogue } from './i18n';
import type { Order } from './stop/plan';
import type { Trouble } from './transport/trouble';
import type { Address, ServerView } from './watch/view';
import type { Destination } from './worker/go-to';

export interface SessionRef {
  /** A `ServerView`'s key. A tab can name only its own. */
  server: string;
  sessionId: string;
}

/** Everything that the worker can be asked. */
export interface Commands {
  // From a tab.
  loadOverlay(backends: string[]): void;
  chooseBackend(backends: string[]): string | undefined;
  lendMessages(): Catalogue;

  // From a tab, the popup or the options.
  order(data: { server: string; order: Order }): void;
  consent(data: SessionRef): void;
  stopPressed(data: SessionRef & { actorId: string; at: number }): void;
  keepWaiting(data: SessionRef): void;
  /** With no actor, stops following. */
  follow(data: SessionRef & { actorId?: string }): void;
  cancelAutoStop(data: SessionRef): void;
  dismiss(data: SessionRef): void;
  takePrompts(data: SessionRef): string[];
  readNow(data: { server: string }): void;

  // From the popup or the options.
  goTo(data: Destination): void;
  addOn(data: { address: Address; action: 'status' | 'install' | 'remove' }): AddOnAnswer;
  /** `session` is a session's address or id. */
  testProfile(data: { source: string; session: string }): Trial;
}

export interface AddOnAnswer {
  status?: AddOnStatus;
  trouble?: Trouble;
}

export const { sendMessage, onMessage } = defineExtensionMessaging<Commands>();

/** A tab sends its `Presence` on this port, and gets `TabUpdate`s. */
export const tabPort = 'tab';
export type TabUpdate = ServerView | 'retire';

/** The popup gets every `ServerView` on this port. */
export const overviewPort = 'overview';
