import type { ActionRequest, Consent, Leftover, Outcome, StepRecord } from '@/lib/model/action';
import type { Message } from '@/lib/model/message';
import { type Actor, findActor, findCall, type Json, type Session } from '@/lib/model/snapshot';

export type Planner = (context: PlanContext) => Plan;

/** All that the core tells a backend when it asks for a plan. */
export interface PlanContext {
  request: ActionRequest;
  /** As just read; or, for a Force stop while the status can't be read, as last read. */
  session: Session;
  /** The request's. */
  actor: Actor;
  /** An earlier stop of this run, the app's or ours, had no effect. */
  stopIgnored: boolean;
  /** Whether the app's page has sent this session a prompt since the action was asked for. */
  wasPrompted(): boolean;
  /** The journal's record of a step, once it has begun, in this worker or an ended one. */
  stepRecord(id: string): StepRecord | undefined;
  /** Reads the session now, and shows it. */
  reread(): Promise<Session>;
  /** Stores prompts until the composer has them. Those that are stored already are not doubled. */
  keepPrompts(prompts: string[]): Promise<void>;
  /** For kept prompts that turned out to stay on the server. */
  forgetPrompts(prompts: string[]): Promise<void>;
}

export interface Plan {
  /** Gentlest first. */
  steps: Step[];
  /** The only source of success. */
  reached(session: Session): boolean;
  /** The receipt's headline, if somebody else has made the action needless. It then ends. */
  superseded?(session: Session): Message | undefined;
  /** Puts our own records right, after any outcome but a cancel. It may read, and sends nothing. */
  finish?(signal: AbortSignal): Promise<void>;
  /** What may remain, or what to do next. */
  remarks?(outcome: Outcome, steps: StepRecord[]): Message[];
  /** What is known to go on after a success. Asked after `finish`. */
  leftovers?(): Leftover[];
  /** It is not about one run, so another that begins doesn't end it. */
  spansRuns?: boolean;
  /** The receipt's headline on success, for an action other than a stop or a skip. */
  done?: Message;
}

export interface Step {
  id: string;
  label: Message;
  /** For `applies` and for `run`, each, on a fast link. */
  deadlineMs: number;
  /** How many of the link's round trips are added to the deadline. The default is 2. */
  roundTrips?: number;
  /** How long to go on reading the status once `run` is over. Absent for a mere preparation. */
  verifyMs?: number;
  applies?(signal: AbortSignal): boolean | Promise<boolean>;
  consent?: Consent;
  /** Runs even after the goal is reached, to tidy up; but never once a newer run has begun. */
  always?: boolean;
  /** Safe to send twice, so it is sent again if the worker was ended during it. */
  repeatable?: boolean;
  /** The journal keeps what it returns. Only its deadline aborts it, not a cancel. */
  run(signal: AbortSignal): Promise<Json | undefined> | Promise<void>;
}

/** The goal of a stop. */
export const hasStopped = (request: ActionRequest) => (session: Session) =>
  findActor(session, request.actorId)?.phase !== 'running';

/** The goal of a skip. */
export const hasSkipped = (request: ActionRequest) => (session: Session) =>
  !session.actors.some((actor) => findCall(actor, request.callId));
