import type { ComponentType } from 'preact';
import type { Facts } from '@/lib/model/presence';
import type { State } from '@/lib/model/states';
import type { SessionProps, SessionView } from '@/lib/model/views';

/** A backend's `content/` half, which runs in the app's page. It only reads and appends. */
export type CreatePage = (signal: AbortSignal) => BackendPage | Promise<BackendPage>;

export interface BackendPage {
  /** The session that the page shows. */
  sessionId(): string | undefined;
  /** Where a session has several actors, the one whose part of the page is in view. */
  actorInView?(session: SessionView): string | undefined;
  /** Other sessions whose badges need reading even while they don't run. */
  otherSessionIds?(): string[];
  /** Whether the page believes that its session runs. */
  isBusy(): boolean;
  /**
   * The headers with which the page signs its own requests to this origin, where no cookie does.
   * Read them afresh each time. Undefined when signed out.
   */
  credentials?(): Record<string, string> | undefined;
  /** An id of the user who is signed in. When it changes, the last one's sessions and history go. */
  user?(): string | undefined;
  /** What only the page knows, for the backend's worker half: see `Host.tabs`. A change causes a poll. */
  facts?(): Facts;
  /** The tool that the page shows as running. One that freezes the server is seen nowhere else. */
  runningTool?(): string | undefined;
  /** Makes the page read its state again. Without it, a stale page is offered a reload. */
  refresh?(): void;
  /** How long the page is left to catch up by itself first. */
  refreshAfterMs?: number;
  /**
   * The overlay's room is a margin above this element. What the app floats over its composer, such as
   * "Scroll to latest", moves aside if it hangs from something outside it.
   */
  composer(): Element | null;
  /** Where prompts are handed back to: a `textarea` or a `contenteditable`. */
  draftField?(): HTMLElement | null;
  /** The composer is in a mode in which its text would be run, not sent. */
  isDraftCommand?(): boolean;
  /** The composer holds a queued prompt that the user is editing, in place of the draft. */
  isEditingQueue?(): boolean;
  /** The app restores its draft after a reload, so Unstick need not. */
  keepsDraft?: boolean;
  /** Its runs depend on the page, so Go to never loads another session in it. */
  mustStay?: boolean;
  /** The app's own prompt for a pending question. */
  questionElement?(): HTMLElement | null;
  /** The default goes by the colour of the page's background. */
  isDark?(): boolean;
  /** Finds the places for the badges of these sessions. */
  badges?(sessions: BadgedSessions): BadgeSpot[];
  /** Goes at the end of the card. */
  Details?: ComponentType<SessionProps>;
  /** Stands above the pill whether or not the card is open, even when the session is idle. */
  Notice?: ComponentType<SessionProps>;
  /** CSS for those two. */
  styles?: string;
}

export interface BadgedSessions {
  /** Those that deserve a badge in the app's lists. */
  listed: SessionView[];
  /** The one that the page shows, whatever its state. */
  open?: SessionView;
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
  /** Only the icon, in a flex row that has no room for words. It stands at the start, or the `end`. */
  compact?: boolean | 'end';
}
