import { type Call, findActor, findCall, type Session } from '../session/snapshot';
import type { Text } from '../text';
import type { Trouble } from '../transport/trouble';

/** What the user asked for, and of which run. */
export interface Order {
  /** `stop`, `skip`, or the action of one of the backend's offers. */
  action: string;
  sessionId: string;
  actorId: string;
  runId?: string;
  callId?: string;
  /** Text that the action carries, such as the prompt of a remedy. */
  input?: string;
}

/** Asked of the user before a step that changes the server for good. */
export interface Consent {
  explanation: Text[];
  accept: Text;
  /** What would be installed. */
  source?: string;
}

export interface Step {
  id: string;
  label: Text;
  /** For `applies` and for `run`, each. */
  deadlineMs: number;
  /** How long to go on reading the status once `run` is over. Absent for a mere preparation. */
  verifyMs?: number;
  applies?(signal: AbortSignal): boolean | Promise<boolean>;
  consent?: Consent;
  /** Runs even after the goal is reached, to undo what an earlier step did. */
  always?: boolean;
  run(signal: AbortSignal): Promise<unknown>;
}

export type Outcome =
  'settled' | 'already-idle' | 'superseded' | 'needs-consent' | 'still-running' | 'unconfirmed';

export interface Plan {
  /** Gentlest first. */
  steps: Step[];
  /** The only source of success. */
  reached(session: Session): boolean;
  /** What may remain, or what to do next. */
  remarks?(outcome: Outcome, steps: StepRecord[]): Text[];
  /** The receipt's headline on success, for an action other than a stop or a skip. */
  done?: Text;
}

export interface StepRecord {
  id: string;
  label: Text;
  startedAt: number;
  /** Absent while the step runs, or if the worker was ended during it. */
  tookMs?: number;
  trouble?: Trouble;
}

/** A ladder in progress. It is saved before each step, so that none is ever sent twice. */
export interface Journal {
  order: Order;
  startedAt: number;
  steps: StepRecord[];
  /** The call that the run was waiting on when the order was given. */
  call?: Pick<Call, 'tool' | 'args'>;
  consented?: boolean;
  automatic?: boolean;
}

export interface Receipt extends Journal {
  outcome: Outcome;
  endedAt: number;
  headline?: Text;
  remarks: Text[];
  consent?: Consent;
  trouble?: Trouble;
}

/** The goal of a stop. */
export const hasStopped = (order: Order) => (session: Session) =>
  findActor(session, order.actorId)?.phase !== 'running';

/** The goal of a skip. */
export const hasSkipped = (order: Order) => (session: Session) =>
  !session.actors.some((actor) => findCall(actor, order.callId));
