import type { Finding } from '../session/diagnose';
import type { Actor, Session } from '../session/snapshot';
import type { State } from '../session/states';
import type { Journal, Order, Receipt } from '../stop/plan';
import type { Trouble } from '../transport/trouble';

// What the worker tells the overlay and the popup. They draw it and tick its clocks, no more.

/** One server under one login. */
export interface Address {
  origin: string;
  /** The browser's cookie store, where it isn't the worker's own: a container, a private window. */
  store?: string;
  backend: string;
}

export const privateStore = 'private';

export const keyOf = ({ origin, store = '' }: Omit<Address, 'backend'>) => `${origin} ${store}`;

export interface ServerView extends Address {
  key: string;
  appName: string;
  /** When the last good reading began. */
  readAt?: number;
  trouble?: Trouble;
  /** Only a tab can reach this server. */
  isRelayed: boolean;
  sessions: SessionView[];
}

export interface ActorView extends Actor {
  finding: Finding;
}

export interface Moment {
  at: number;
  state: State;
  tool?: string;
}

export interface SessionView extends Omit<Session, 'actors'> {
  state: State;
  actors: ActorView[];
  timeline: Moment[];
  journal?: Journal;
  receipt?: Receipt;
  autoStopAt?: number;
  /** The actor whose end the user asked to be told of. */
  following?: string;
  /** An actor that was followed has ended. */
  followedEnd?: { actorId: string; at: number };
  hasPromptsToHandBack: boolean;
}

export const orderFor = (
  action: string,
  session: Pick<Session, 'id'>,
  { id, runId }: Actor,
): Order => ({ action, sessionId: session.id, actorId: id, runId });
