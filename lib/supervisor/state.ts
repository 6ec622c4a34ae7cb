import type { ActionName, Journal, Outcome, PolicyId, Receipt } from '@/lib/model/action';
import type { Budget } from '@/lib/model/budget';
import type { DiagnoseOptions } from '@/lib/model/diagnose';
import type { Fault } from '@/lib/model/fault';
import type { Wish } from '@/lib/model/snapshot';
import { second } from '@/lib/model/time';
import type { Totals } from '@/lib/model/totals';
import type { LimitWait } from '@/lib/model/views';
import type { Observation } from './observation';

// All of it is JSON. docs/architecture.md explains a run's life.

/** All that is remembered of one session. It outlives the worker. */
export interface SessionState {
  /** This part outlives the browser too. */
  actors: Actors;
  seen: Observation;
  /** The action under way. A session has one at a time. */
  journal?: Journal;
  receipt?: Receipt;
  /** By actor, when the app's page last sent it a prompt. */
  promptedAt: Record<string, number>;
  /** By actor. After a restart of the browser, a countdown begins again. */
  countdowns: Record<string, Countdown>;
  /** By actor, the call or the loop that was last stopped. Commands are kept off the disk. */
  subjects: Record<string, string | undefined>;
}

/** By id. Stored whole, on disk, so it holds only ids, times and counts. */
export type Actors = Record<string, ActorState>;

export interface ActorState {
  /** The newest. Absent until the actor is seen to do anything. */
  run?: Run;
  intent: Intent;
  trouble?: Trouble;
  task?: Task;
  /** Stands for what it last needed a person for, until that is over. */
  need?: string;
  /** When the user gave up on it, as it could not be read. Their decisions hold if it comes back. */
  droppedAt?: number;
}

/** What a prompt's run has used, with the runs that went on from it unasked. A budget is for this. */
export interface Task {
  /** The `number` and the app's id of its newest run. */
  run: number;
  runId?: string;
  /** Moved on by the time that doesn't count. `isLate`: it is only when the run was first seen. */
  startedAt: number;
  isLate?: boolean;
  pausedAt?: number;
  /** The sum of its earlier runs. */
  earlier?: Totals;
  /** The app's figures for the newest run, and the part of them that is from before that run. */
  latest?: Totals;
  base?: Totals;
  /** What it had used when it last waited for the user. */
  usedAtQuestion?: Budget;
  /** The last warning about its budget that was sent. */
  warning?: 'near-budget' | 'over-budget-running';
}

/** What the user wants of an actor beyond one run, and what was tried for them. */
export interface Intent {
  /** `prompts` counts the user's since then. The run that one of them begins ends this. */
  keepStopped?: { since: number; stops: number; prompts: number };
  tellWhenDone?: boolean;
  /** The user has asked to wait out a limit. That holds until a run gets somewhere. */
  waitsOut?: boolean;
  /** The app's own Stop, until a reading that began after it shows which run it was for. */
  appStop?: AppStop;
  /** An early end that is no longer news: it was dismissed or continued, or it was a stop. */
  closedEnd?: { id: string; at: number };
  /** When the user chose to let its runs go on spinning. That holds until their next prompt. */
  spinAcceptedAt?: number;
  /** Since the last prompt that was not Carry on's. One that is under way comes last. */
  attempts: Attempt[];
}

export type By = 'user' | PolicyId;

export interface Attempt {
  /** The run's `number`. */
  run: number;
  action: ActionName;
  by: By;
  /** The key and the kind of what was wrong. */
  fault?: string;
  faultKind?: Fault['kind'];
  startedAt: number;
  wasSent?: boolean;
  /** Absent while it is under way, and if the browser was closed meanwhile. */
  result?: { at: number; outcome: Outcome };
}

export interface AppStop {
  at: number;
  /** When it had reached the server, and by when it should have worked. */
  arrivedAt: number;
  dueAt: number;
}

export interface Stop {
  by: By | 'app';
  at: number;
  /** What was wrong with the run then. */
  fault?: Omit<Fault, 'subject'>;
  /** Present while the app's own Stop is being waited for. */
  check?: Omit<AppStop, 'at'>;
  wasIgnored?: boolean;
}

interface RunBase {
  /** Counts an actor's runs. Unlike the app's id, it is there from the start. */
  number: number;
  /** The app's. Some give none, and some give it late. */
  id?: string;
  /** When it was first seen. */
  since: number;
  /**
   * `continue` is Carry on's doing. `itself` is a run that undid a stop, with no prompt seen. `unclear`
   * began early in a Continue's countdown: it is a new task, but counts toward giving up, in case it
   * is the Continue of a browser with a shorter countdown.
   */
  origin: 'user' | 'continue' | 'itself' | 'unclear' | 'unknown';
  /** It lives in the run, so it can't be held against another. */
  wish?: Wish;
  stop?: Stop;
  /** A Continue began it, and it has yet to get anywhere. */
  retry?: Retry;
  /** The note that it started again by itself, or tried to, until that is dismissed. */
  restart?: { at: number; refusalId?: number; isDismissed?: boolean };
}

/** The Continues that have been sent since the model last said anything. */
export interface Retry {
  /** The key of the fault that the last was for. */
  of: string;
  count: number;
  /** When the run before the first had ended. */
  since: number;
}

/** A run may take this long to show after its prompt. */
export const startingMs = 20 * second;

/** A Continue has gone out, and its run has yet to show. */
export interface ExpectedRun extends RunBase {
  phase: 'expected';
  until: number;
  /** It comes back if the server refuses the Continue. */
  previous: EndedRun;
}

export interface RunningRun extends RunBase {
  phase: 'running';
  keepWaiting?: DiagnoseOptions['keepWaiting'];
}

export interface EndedRun extends RunBase {
  phase: 'ended';
  at: number;
  /** The last three are news. Once that is dismissed, the end is one of the first two. */
  end: 'plain' | 'stopped' | 'early' | 'failed' | 'over-budget';
  /** The id of the app's early end that this stands for. */
  earlyEndId?: string;
  /** How its end came to be known: `live`, `late` after a gap in watching, or `found` at rest. */
  noticed: 'live' | 'late' | 'found';
  /** It ended while it waited to retry, which takes a stop, perhaps from another browser. */
  wasWaiting?: boolean;
  offer?: ContinueOffer;
  /** Its end has had its one notice. */
  wasAnnounced?: boolean;
  /** The user had asked to be told of this end, and has not dismissed that. */
  wasAwaited?: boolean;
}

export type Run = ExpectedRun | RunningRun | EndedRun;

export interface ContinueOffer {
  /** The same in every browser, where the app gives ids. */
  id: string;
  fault: Omit<Fault, 'subject'>;
  until: number;
  /** It may be somebody's stop, or is old news, so only the user may take it up. */
  isForUserOnly?: boolean;
  /** For a refusal that may pass. */
  wait?: LimitWait;
}

/** One spell of being stuck, or of needing the user. */
export interface Trouble {
  state: 'stuck' | 'needs-you';
  run?: number;
  since: number;
  /** The last progress before it. Until there is more, a lull in watching doesn't end it. */
  progressAt?: number;
  /** Nor does a lapse in this loop. A loop of runs outlasts `run`. */
  loopId?: string;
  /** Another request is another spell. */
  formId?: string;
}

/** Since when a policy has wanted to act on a run in its present phase. */
export interface Countdown {
  run: number;
  phase: Run['phase'];
  since: number;
  dueAt: number;
}

export const beginsTask = ({ origin }: Run) => origin !== 'continue' && origin !== 'itself';

/** For the run that a Continue begins after this one. */
export const retryOf = ({ retry, offer, at }: EndedRun): Retry => ({
  of: offer?.fault.key ?? '',
  count: (retry?.count ?? 0) + 1,
  since: retry?.since ?? at,
});

export const newActor = (): ActorState => ({ intent: { attempts: [] } });

/** `actors` are those that were stored, if any. */
export const newSession = (actors: Actors = {}): SessionState => ({
  actors,
  seen: { blind: [], clocks: {}, timeline: [] },
  promptedAt: {},
  countdowns: {},
  subjects: {},
});

export const changeActors = (
  state: SessionState,
  change: (actor: ActorState, id: string) => ActorState,
): SessionState => ({
  ...state,
  actors: Object.fromEntries(Object.entries(state.actors).map(([id, it]) => [id, change(it, id)])),
});

export const changeActor = (
  state: SessionState,
  id: string,
  change: (actor: ActorState) => ActorState,
): SessionState => ({
  ...state,
  actors: { ...state.actors, [id]: change(state.actors[id] ?? newActor()) },
});

export const withIntent = (actor: ActorState, changes: Partial<Intent>): ActorState => ({
  ...actor,
  intent: { ...actor.intent, ...changes },
});

/** A Cancel is not undone by a later stop, so auto-stop still leaves the run alone. */
export const withWish = <Kind extends Run>(run: Kind, wish: Wish | undefined): Kind => ({
  ...run,
  wish: run.wish === 'leave-alone' ? run.wish : (wish ?? run.wish),
});

/** The `need` of an actor whose task can't go on, whatever the cause. */
export const halt = 'halt';

/** Whoever cancels what Unstick would do knows of that trouble, so only a later one is a need. */
export const leaveAlone = (actor: ActorState): ActorState => ({
  ...withIntent(actor, { waitsOut: false }),
  run: actor.run && withWish(actor.run, 'leave-alone'),
  need: actor.need ?? halt,
});

export const withoutSubject = ({ kind, key }: Fault) => ({ kind, key });
