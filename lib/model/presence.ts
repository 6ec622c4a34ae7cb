import type { Json } from './snapshot';

/** Secret. Only for requests to the origin whose page lent them, and never for the disk. */
export type LentHeaders = Record<string, string>;

/** From a backend's page half to its worker half. The core passes them on unread. */
export type Facts = Record<string, Json | undefined>;

/** What a tab tells the worker of itself. */
export interface Presence {
  backend: string;
  loadedAt: number;
  sessionId?: string;
  /** Of a session with several, the one in view. */
  actorId?: string;
  otherSessionIds: string[];
  /** The page believes that its session runs. */
  isBusy: boolean;
  facts?: Facts;
  /** Absent when signed out, and where the page can't name its user. */
  user?: string;
  isVisible: boolean;
  hasFocus: boolean;
  /** Roughly when the page last had a key or the pointer. */
  activeAt?: number;
  /** It would lose nothing by showing another session. */
  mayLeave?: boolean;
  /** Empty when signed out. Absent where the backend borrows none. */
  credentials?: LentHeaders;
}
