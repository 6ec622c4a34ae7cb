import type { ActionName, ActionRequest, Journal, PolicyId, Receipt } from './action';
import type { Limit, TaskTotals } from './budget';
import type { CompanionNotice } from './companion';
import type { Diagnosis } from './diagnose';
import { digest } from './digest';
import type { Failure } from './failure';
import type { Fault } from './fault';
import type { Actor, Form, Session } from './snapshot';
import { isAlarm, type State, worstOf } from './states';
import type { UntestedVersion } from './version';

// What the worker tells the overlay and the popup. They draw it and tick its clocks, no more.

/** One server under one login. */
export interface ServerId {
  origin: string;
  /** Where it isn't the worker's own: a container's, or a private window's. */
  cookieStore?: string;
  backend: string;
}

export const privateStore = 'private';

export const keyOf = ({ origin, cookieStore = '' }: Omit<ServerId, 'backend'>) =>
  `${origin} ${cookieStore}`;

export interface ServerView extends ServerId {
  key: string;
  appName: string;
  /** When the last good poll began. */
  polledAt?: number;
  failure?: Failure;
  /** Known only once something has failed. */
  untested?: UntestedVersion;
  companionNotice?: CompanionNotice;
  /** Something ran or asked at the last good poll, so a failure must be reported. */
  wasBusy: boolean;
  /** It lacks a companion, without which some hangs can't be ended. */
  lacksCompanion?: boolean;
  /** Continue can name another model. */
  hasModels?: boolean;
  /** Only a tab can reach this server. */
  isRelayed: boolean;
  /** The tabs whose page was recognised as this server's app. */
  tabIds: number[];
  sessions: SessionView[];
}

export interface ActorView extends Actor {
  diagnosis: Diagnosis;
  /** What is shown, and what a budget is held against. `totals` are the app's, for one run. */
  taskTotals?: TaskTotals;
  /** One for each figure of its budget. */
  limits?: Limit[];
}

export interface TimelineEntry {
  at: number;
  state: State;
  tool?: string;
}

/** One that is `offline` keeps the actors of its last good reading, and so its Force stop. */
export interface SessionView extends Omit<Session, 'actors'> {
  state: State;
  actors: ActorView[];
  timeline: TimelineEntry[];
  journal?: Journal;
  receipt?: Receipt;
  autoStopAt?: number;
  /** What auto-stop will do then, and to whom. */
  autoAction?: 'stop' | 'skip' | 'continue';
  autoActorId?: string;
  /** Auto-stop would carry on, but the same fault keeps coming back. */
  hasGivenUp?: boolean;
  /** Carry on would get it going again, but has done so as often this hour as it may. */
  isAutoStopCapped?: boolean;
  /** The actor whose end the user asked to be told of. */
  tellWhenDone?: string;
  /** The end that the user asked to be told of. */
  awaitedEnd?: RunEnd;
  /** An actor's run has failed, ended early or reached its budget. It stands until it is dismissed. */
  failedRun?: RunEnd & { endId?: string; isOverBudget?: boolean };
  /** Its last run came to a proper end while Unstick watched. */
  finishedRun?: RunEnd;
  continueOffer?: ContinueOfferView;
  /** What Unstick has done by itself since the user's last prompt, oldest first. */
  deeds: Deed[];
  restart?: Restart;
  keptStopped?: KeptStopped;
  hasPromptsToHandBack?: boolean;
}

/** A run began by itself just after a stop, or would have. */
export interface Restart {
  actorId: string;
  at: number;
  wasRefused?: boolean;
}

/** Keep stopped: until the user's next prompt, each new run of the actor is stopped. */
export interface KeptStopped {
  actorId: string;
  at: number;
  stops: number;
}

/** An offer to Continue. */
export interface ContinueOfferView {
  id: string;
  actorId: string;
  fault: Fault;
  at: number;
  wait?: LimitWait;
  /** The Continue before this one failed with the same error, before the model had said anything. */
  isRepeat?: boolean;
}

/** How a provider's limit or overload can be waited out. */
export interface LimitWait {
  /** When to send the next Continue. */
  until: number;
  /** The provider has named that time. Otherwise it is just the next try. */
  isNamed?: boolean;
  /** The limit lifts after more than a day, or there have been hours of tries. */
  isTooLong?: boolean;
}

/** An action of a policy that has worked. */
export interface Deed {
  at: number;
  by: PolicyId;
  action: ActionName;
  fault?: Fault['kind'];
}

export interface RunEnd {
  actorId: string;
  at: number;
}

export interface SessionProps {
  server: ServerView;
  session: SessionView;
}

export const requestFor = (
  action: ActionName,
  session: Pick<Session, 'id'>,
  { id, runId }: Actor,
): ActionRequest => ({ action, sessionId: session.id, actorId: id, runId });

export const continueRequest = (
  session: Pick<Session, 'id'>,
  { id: offerId, actorId }: ContinueOfferView,
  input: string,
): ActionRequest => ({ action: 'continue', sessionId: session.id, actorId, offerId, input });

/** Differs whenever anything that the user is shown of a request does. */
export const fingerprintOf = ({ id, askerId, text, options }: Form) =>
  `${id} ${digest(JSON.stringify([askerId, text, options]))}`;

/** What the toolbar counts, and the popup lists first. */
export const isCounted = ({ state, failedRun }: SessionView) =>
  isAlarm(state) || failedRun !== undefined;

type WithActors = Pick<SessionView, 'actors'>;

/** The actor that gives a session its state. */
export const worstActor = ({ actors }: WithActors): ActorView =>
  worstOf(actors.map((actor) => ({ actor, state: actor.diagnosis.state }))).actor;

export const runningActors = ({ actors }: WithActors) =>
  actors.filter(({ phase }) => phase === 'running');

/** Whom a one-click stop is for. Undefined if nothing runs, or if the user must choose. */
export function stopTargetOf(session: WithActors) {
  const running = runningActors(session);
  if (running.length <= 1) return running[0];
  for (const state of ['stuck', 'slow']) {
    const suspects = running.filter(({ diagnosis }) => diagnosis.state === state);
    if (suspects.length > 0) return suspects.length === 1 ? suspects[0] : undefined;
  }
  return undefined;
}
