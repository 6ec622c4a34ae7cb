import { defineExtensionMessaging } from '@webext-core/messaging';
import type { ActionRequest, Model } from '@/lib/model/action';
import type { CompanionStatus } from '@/lib/model/companion';
import type { Failure } from '@/lib/model/failure';
import type { Message } from '@/lib/model/message';
import type { PushFormat } from '@/lib/model/push';
import type { ServerId } from '@/lib/model/views';
import type { Trial } from '@/lib/profiles/trial';
import type { Catalog } from './i18n';

export interface SessionRef {
  /** A `ServerView`'s key. A tab can name only its own. */
  server: string;
  sessionId: string;
}

/** One offer of Continue. */
export interface OfferRef {
  session: SessionRef;
  offerId: string;
}

/** Everything that the worker can be asked. */
export interface Commands {
  // From a tab.
  /** `backends` are those that recognise its page. */
  loadOverlay(backends: string[]): void;
  getMessages(): Catalog;
  /** A trusted click on the button that a profile names as the app's Stop. */
  stopClicked(data: { sessionId: string; at: number }): void;
  claimPrompts(data: SessionRef): string[];
  /** The composer has these prompts, so they need no longer be stored. */
  confirmPrompts(data: SessionRef & { prompts: string[] }): void;

  // From a tab, the popup or the options.
  getBuild(): string | undefined;
  getEditedPrompt(data: OfferRef): string | null;
  setEditedPrompt(data: OfferRef & { text: string }): void;
  /** Force stop is going down, and its click may follow. */
  readAhead(data: SessionRef): void;
  startAction(data: { server: string; request: ActionRequest }): void;
  cancelAction(data: SessionRef): void;
  consent(data: SessionRef & { stepId: string }): void;
  keepWaiting(data: SessionRef & { actorId: string }): void;
  /** With no actor, switches it off. */
  tellWhenDone(data: SessionRef & { actorId?: string }): void;
  /** With no actor, switches it off. */
  keepStopped(data: SessionRef & { actorId?: string }): void;
  cancelAutoStop(data: SessionRef & { actorId: string }): void;
  waitOut(data: SessionRef & { offerId: string }): void;
  listModels(data: SessionRef): { models?: Model[]; failure?: Failure };
  dismiss(data: SessionRef): void;
  pollNow(data: { server: string }): void;
  /** Gives up on the sessions of a server that can't be read. */
  dismissOutage(data: { server: string }): void;
  /** Does nothing unless the server's notice offers it. */
  updateCompanion(data: { server: string }): Failure | undefined;

  // From the popup or the options.
  goTo(data: Destination): void;
  companion(data: { server: ServerId; action: CompanionAction }): CompanionResponse;
  /** With no format, it is a heartbeat's address. */
  testPush(data: { address: string; format?: PushFormat }): Delivery;
  /** `session` is a session's address or id. */
  testProfile(data: { source: string; session: string }): Trial;
}

export interface Delivery {
  /** The server's status and its first words, which may quote the address. */
  answer?: string;
  failure?: Message;
  /** Another try would fail too. */
  isFinal?: boolean;
}

export interface Destination {
  /** A `ServerView`'s key. */
  server: string;
  origin: string;
  sessionId?: string;
  path?: string;
}

export type CompanionAction = 'status' | 'install' | 'remove' | 'end-processes' | 'keep-processes';

export interface CompanionResponse {
  status?: CompanionStatus;
  failure?: Failure;
}

export const { sendMessage, onMessage } = defineExtensionMessaging<Commands>();
