import type { ActionRequest, Journal, Receipt } from '@/lib/model/action';
import type { Budget } from '@/lib/model/budget';
import type { DiagnoseOptions } from '@/lib/model/diagnose';
import type { Failure } from '@/lib/model/failure';
import type { Message } from '@/lib/model/message';
import type { Session, Wish } from '@/lib/model/snapshot';
import type { AppStop, SessionState } from './state';

// What goes into `step`, and what comes out.

/** The request that a snapshot came from. One from an event stream has none. */
export interface Read {
  startedAt: number;
  /** It was of this very session, and showed any progress up to then. */
  isInspection?: boolean;
}

/** Each is a button's name. With no actor, Keep stopped and Tell me when it ends are switched off. */
export type UserChoice =
  | { type: 'keep-waiting'; actorId: string }
  | { type: 'cancel-auto-stop'; actorId: string }
  | { type: 'wait-out'; offerId: string }
  | { type: 'dismiss' }
  | { type: 'dismiss-outage' }
  | { type: 'keep-stopped'; actorId?: string }
  | { type: 'tell-when-done'; actorId?: string };

export type Event =
  | { type: 'reading'; session: Session; read?: Read }
  /** A poll left it out. If it was asked for, it no longer exists. */
  | { type: 'absent'; polledAt: number; wasWanted: boolean }
  /** Its whole server can't be read. */
  | { type: 'offline'; failure: Failure }
  | { type: 'app-stop'; actorId: string; stop: AppStop }
  | { type: 'app-prompt'; actorId: string; at: number }
  | UserChoice
  /** The user asks for an action, or agrees to the step at which one has paused. */
  | { type: 'request'; request: ActionRequest }
  | { type: 'consent'; stepId: string }
  /** The action under way has got further, or has ended. */
  | { type: 'journal'; journal: Journal }
  | { type: 'receipt'; receipt: Receipt }
  /** Only the context has changed. */
  | { type: 'tick' };

/** The settings for one site. */
export interface Rules extends Pick<DiagnoseOptions, 'thresholdsFor'> {
  /** Undefined while auto-stop is off. */
  autoStopMs?: number;
  carriesOn: boolean;
  /** When Carry on ends, where it is on only for a time. */
  carriesOnUntil?: number;
  /** The user wants to hear of every run that finishes. */
  tellsOfEnds?: boolean;
  budget?: Budget;
}

/** What a backend can do. */
export interface Abilities {
  canContinue: boolean;
  /** The prompts of the app's page can be seen. */
  seesPrompts: boolean;
}

export interface Context extends Rules, Abilities {
  now: number;
  /** Carry on has acted on this server as often this hour as it may. */
  isCapped: boolean;
  /** The earliest that a wait may end, so that sessions which share a limit don't meet it together. */
  resumesFrom: number;
  /** How long to put off a Continue, so that another browser's shows first. */
  staggerMs: number;
  translate(message: Message): string;
}

export type NoticeKind =
  | 'stuck'
  | 'needs-you'
  | 'restarted'
  /** The hourly cap has dropped the countdown of a Continue. */
  | 'capped'
  /** A skip has worked, or a run that Unstick continued has got somewhere. */
  | 'carried-on'
  /** A policy's action has not worked. */
  | 'action-failed'
  /** It ran, and can no longer be read, though its server can. */
  | 'unreadable'
  | 'near-budget'
  /** It is over its budget, and a stop would lose something. */
  | 'over-budget-running'
  // Each end of a run gets at most one of these.
  | 'ended'
  | 'ended-early'
  | 'limit'
  | 'failed'
  | 'auto-stopped'
  | 'over-budget'
  | 'gave-up';

export interface Notice {
  type: 'notice';
  kind: NoticeKind;
  actorId: string;
  /** By Tell me when it ends, so no setting silences it. */
  wasAskedFor?: boolean;
}

/** Nothing that Unstick may do will get the actor going: only a person can. */
export interface Need {
  type: 'need';
  kind: NoticeKind;
  actorId: string;
  /** The actor's `need`, for as long as this one lasts. */
  key: string;
}

/** An entry for the history: an incident, or with a receipt, the end of an action. */
export interface Entry {
  type: 'entry';
  actorId: string;
  receipt?: Receipt;
  hasGivenUp?: boolean;
}

/** A decision of the user's, for a server that can hold it for every browser. */
export type Decision =
  | { runId: string; wish: Wish }
  /** It is switched on for one actor, and off for all. */
  | { isKeptStopped: boolean; actorId?: string };

export type Effect =
  /** Carry out the action. One that `counts` does so toward the hourly cap. */
  | { type: 'act'; journal: Journal; counts?: boolean }
  /** Send no step of the action under way. */
  | { type: 'cancel' }
  | { type: 'share'; decision: Decision }
  | Notice
  | Need
  | Entry;

export interface Change {
  state: SessionState;
  effects?: Effect[];
}
