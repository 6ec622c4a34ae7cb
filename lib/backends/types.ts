import type { ComponentType } from 'preact';
import type { Session } from '../session/snapshot';
import type { State } from '../session/states';
import type { Order, Plan } from '../stop/plan';
import type { Text } from '../text';
import type { Server } from '../transport/server';
import type { ServerView, SessionView } from '../watch/view';

/** `detect.ts`: recognises the app with no request. It runs on every enabled page: keep it tiny. */
export type Detect = () => boolean | Promise<boolean>;

/** `api.ts`: the half that runs in the worker. */
export interface BackendApi {
  name: string;
  connect(host: Host): Connection | Promise<Connection>;
  /**
   * For a backend that the user sets up, which comes before one that recognises its app by itself.
   * It names the origins whose set-up has changed, and their watchers and tabs start afresh.
   */
  onSetUp?(listener: (origins: string[]) => void): void;
}

export interface Host {
  server: Server;
  /** Aborts when the server is no longer watched. */
  signal: AbortSignal;
  /** Reports what an event stream told, with no request. */
  update(sessions: Session[]): void;
  /** Asks for a reading ahead of the next regular one. */
  readSoon(): void;
}

export interface Connection {
  /** Shown in place of the backend's name. */
  appName?: string;
  /**
   * Every session that is active, and each of `wanted` that exists. It changes nothing.
   * `shown` are those of `wanted` that are open in a tab, and so need all their details.
   */
  read(wanted: string[], shown?: string[]): Promise<Session[]>;
  /** One session, never from a cache. A ladder calls it up to ten times a second. */
  readFresh(id: string): Promise<Session>;
  plan(order: Order, session: Session, aids: Aids): Plan;
  /** The app's version, for a report. */
  version?(): Promise<string | undefined>;
  addOn?: AddOn;
}

export interface Aids {
  /** An earlier stop of this run, the app's or ours, had no effect. */
  stopIgnored: boolean;
  /** Keeps prompts that a stop takes off the queue, until the composer has them. */
  handBack(prompts: string[]): Promise<void>;
}

/** Something of ours that a backend can install on the server. */
export interface AddOn {
  status(): Promise<AddOnStatus>;
  install(): Promise<void>;
  remove(): Promise<void>;
}

export interface AddOnStatus {
  name: Text;
  /** What it is, and where it goes. */
  explanation: Text;
  source: string;
  bundledVersion: number;
  installed?: { version: number; path: string };
}

/** `page.ts`: the half that runs in the app's page. It only reads and appends. */
export type CreatePage = (signal: AbortSignal) => BackendPage | Promise<BackendPage>;

export interface BackendPage {
  /** The session that the page shows. */
  sessionId(): string | undefined;
  /** Other sessions whose badges need reading even while they don't run. */
  otherSessionIds?(): string[];
  /** Whether the page believes that its session runs. */
  isBusy(): boolean;
  /** Given each trusted click, and each keydown in both phases: the actor that it tells the app to stop, if any. */
  stopTarget(event: MouseEvent | KeyboardEvent, session?: SessionView): string | undefined;
  /** Makes the page read its state again. Without it, a stale page is offered a reload. */
  refresh?(): void;
  /** How long the page is left to catch up by itself first. */
  refreshAfterMs?: number;
  /** The pill sits above this element. */
  composer(): Element | null;
  /** Where prompts are handed back to. */
  draftField?(): HTMLTextAreaElement | null;
  /** The app's own prompt for a pending question. */
  questionElement?(): HTMLElement | null;
  /** The default goes by the colour of the page's background. */
  isDark?(): boolean;
  badges(view: ServerView): BadgeSpot[];
  /** Goes at the end of the card. */
  Details?: ComponentType<SessionProps>;
  /** Stands above the pill whether or not the card is open, even when the session is idle. */
  Notice?: ComponentType<SessionProps>;
}

export interface SessionProps {
  server: ServerView;
  session: SessionView;
}

export interface BadgeSpot {
  /** The badge is appended to it. */
  parent: Element;
  session: SessionView;
  /** Defaults to the session's. */
  state?: State;
  /** Defaults to the name of the state. */
  label?: string;
  /** Adds the blocking tool, or the time that it has been quiet, or both. */
  show?: ('tool' | 'time')[];
  /** Hangs in the padding below the parent's content, so that a table's rows keep their size. */
  hangs?: boolean;
  /** Only the icon, at the start of a flex row that has no room for words. */
  compact?: boolean;
}
