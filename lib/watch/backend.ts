import type { ActionName, Choice, Model } from '@/lib/model/action';
import type { CompanionNotice, CompanionStatus } from '@/lib/model/companion';
import type { Facts } from '@/lib/model/presence';
import type { Form, Json, Session } from '@/lib/model/snapshot';
import type { Decision } from '@/lib/supervisor/events';
import type { Planner } from './actions/plan';
import type { HttpClient } from './http/http-client';

/** A backend's `background/` half, which runs in the worker. */
export interface BackendModule {
  connect: Connect;
  /** Where the app's page sends its stops and prompts. `*` stands for any text. */
  requestPaths: string[];
}

export type Connect = (host: Host) => Connection | Promise<Connection>;

/** What the core gives a connection. */
export interface Host {
  http: HttpClient;
  /** Aborts when the server is no longer watched. */
  signal: AbortSignal;
  /**
   * Says that an event stream told of something. The core throttles these, and calls the newest
   * `snapshots` soon after a `change`, or later after mere `output`.
   */
  update(snapshots: () => Session[] | Promise<Session[]>, kind: 'change' | 'output'): void;
  /** The text of the user's profile for this server. */
  readProfile(): Promise<string | undefined>;
  /** Asks for a poll ahead of the next regular one. */
  pollSoon(): void;
  /** The server's open tabs, each with what its page's `facts` last gave. */
  tabs(): { tabId: number; sessionId?: string; facts?: Facts }[];
  /** What the connection last gave to `saveState`, in this worker or an ended one. */
  savedState?: Json;
  saveState(state: Json): Promise<void>;
}

export interface Connection {
  /** Shown in place of the backend's name. */
  appName?: string;
  /**
   * Every session that is active, and each of `wanted` that exists. It changes nothing, and throws
   * only if the whole server can't be read: see `unreadableSession`. `wanted` has those that tabs
   * name, then the running ones, nearest a threshold first. `shown` are open in a tab, and so need
   * all their details.
   */
  poll(wanted: string[], shown: string[]): Promise<Session[]>;
  /** One session's status, never from a cache. A plan calls it up to ten times a second. */
  read(id: string): Promise<Session>;
  /**
   * Like `read`, but only which runs are on need be fresh. A stop waits for one before it goes out.
   * Needed only where `read` takes several round trips. While a stream shows what has changed
   * meanwhile, a request that began at `since` or later is fresh enough.
   */
  glance?(id: string, since: number): Promise<Session>;
  /** Makes the requests of a `glance` early, as the user begins to press Force stop. */
  readAhead?(id: string): Promise<unknown>;
  /**
   * Like `read`, but it also shows any progress up to this moment. Every `stuck` and every
   * auto-stop rests on one. Needed only where `read` doesn't show that.
   */
  inspect?(id: string): Promise<Session>;
  plans: { stop: Planner } & { [Name in ActionName]?: Planner };
  stopRequests: StopRequests;
  /**
   * Sends a prompt to an actor at rest, with its own model and agent. Continue needs it. It gives
   * `duplicate` if the app shows that a prompt with this key was sent already.
   */
  prompt?(prompt: Prompt, signal: AbortSignal): Promise<'duplicate' | undefined> | Promise<void>;
  /** The app's own list, where a prompt can name a model. */
  models?(sessionId: string): Promise<Model[]>;
  /** Answers the one request that `form` names, for this once. */
  answer?(form: Form, choice: Choice, signal: AbortSignal): Promise<void>;
  /** Two browsers can't both continue one run: the app goes by `key`, or there is a `claim`. */
  sendsOnce?: boolean;
  /** Asked before a Continue. It is false if another claimant has asked for that key first. */
  claim?(claim: Claim, signal: AbortSignal): Promise<boolean>;
  /** The app's version, for a report. It is asked for after a failure, so it should need little. */
  version?(): Promise<string | undefined>;
  /** Where the server can hold the user's decisions for every browser. Snapshots then show them. */
  share?(sessionId: string, decision: Decision): Promise<void>;
  companion?: Companion;
}

export interface Prompt {
  sessionId: string;
  actorId: string;
  text: string;
  /** The same in every browser for the same ended run. */
  key: string;
  /** In place of the session's own, at the user's word. */
  model?: Model;
}

export interface Claim extends Pick<Prompt, 'sessionId' | 'key'> {
  claimant: string;
}

/** How to tell that the app's own page has asked for a stop, or sent a prompt. */
export interface StopRequests {
  /** Beyond the backend's `requestPaths`, those that depend on the server. */
  paths?: string[];
  /** How long a healthy stop takes, at most. The link's round trip is added. */
  graceMs: number;
  /** Whom the request tells to stop, if it is a stop. */
  match(request: PageRequest): Addressee | undefined;
  /**
   * Whose run the request begins or resumes, if it may. Without this, no run is
   * said to have started by itself.
   */
  prompted?(request: PageRequest): Addressee | undefined;
}

export interface Addressee {
  sessionId: string;
  /** It defaults to the session's id. */
  actorId?: string;
}

export interface PageRequest {
  tabId: number;
  method: string;
  url: URL;
  /** Its body, if that is JSON. */
  json: unknown;
  hasBody: boolean;
  /** Resolves when it is answered or fails. A browser may hold it for want of a connection. */
  finished: Promise<void>;
}

/** Something of ours that a backend can install on the server. */
export interface Companion {
  /** As of the last poll. */
  readonly notice?: CompanionNotice;
  /** Whether it is there, as far as polls and `status` have shown. */
  readonly isInstalled: boolean;
  status(): Promise<CompanionStatus>;
  install(): Promise<void>;
  remove(): Promise<void>;
  setEndsProcesses(isOn: boolean): Promise<void>;
}
