import type { Failure } from './failure';
import type { Fault } from './fault';
import type { Message } from './message';
import type { Call, Json } from './snapshot';

/** The actions' names, as keys. A backend adds its own by declaring this interface again. */
export interface Actions {
  stop: true;
  skip: true;
  repair: true;
  /** Ends what a stop has left running. */
  end: true;
  continue: true;
  /** Answers a request of the app's. */
  answer: true;
}

export type ActionName = keyof Actions;

/** What Unstick may do by itself. The history stores these. */
export type PolicyId =
  'auto-stop' | 'carry-on' | 'keep-stopped' | 'budget' | 'wait-out' | 'asked-wait';

/** How often Carry on may get a run going again on one server. Nothing limits stops. */
export const rescuesPerHour = 3;

/** What the user asked for, and of which run. */
export interface ActionRequest {
  action: ActionName;
  sessionId: string;
  actorId: string;
  runId?: string;
  callId?: string;
  /** Text that the action carries, such as a remedy's prompt, or what a skip tells the model. */
  input?: string;
  /** The id of the offer that a Continue takes up. */
  offerId?: string;
  /** The model that the user has chosen for a Continue. */
  model?: Model;
  /** `shown` is the fingerprint of the form that the user saw. A number is the index of an option. */
  answer?: { shown: string; choice: Choice };
  /** The ids of the leftovers to end. */
  targets?: string[];
}

export type Choice = 'allow' | 'deny' | number;

/** One of the app's own list. Only its backend reads `id` and `provider`. */
export interface Model {
  id: string;
  provider?: string;
  name: string;
}

/** Something of a run that goes on after its stop. It is ended only at the user's word. */
export interface Leftover {
  kind: 'process' | 'subagent' | 'shell';
  id: string;
  /** Its command, or its title. */
  name: string;
}

/** Asked of the user before a step that changes the server for good. */
export interface Consent {
  explanation: Message[];
  accept: Message;
  /** What would be installed. */
  source?: string;
}

export type Outcome =
  | 'settled'
  | 'already-idle'
  | 'superseded'
  | 'needs-consent'
  | 'still-running'
  | 'unconfirmed'
  | 'cancelled';

/** What was sent may yet take effect. */
export const isOpen = (outcome: Outcome) =>
  outcome === 'still-running' || outcome === 'unconfirmed' || outcome === 'cancelled';

export interface StepRecord {
  id: string;
  label: Message;
  startedAt: number;
  /** Absent while the step runs, or if the worker was ended during it. */
  tookMs?: number;
  failure?: Failure;
  /** What the step returned. The history doesn't keep it. */
  result?: Json;
}

/** A plan in progress. It is saved around each step, so that an ended worker can go on with it. */
export interface Journal {
  request: ActionRequest;
  startedAt: number;
  steps: StepRecord[];
  /** The call that the run was waiting on when the action was asked for. */
  call?: Pick<Call, 'tool' | 'args'>;
  /** What was wrong with the run then. */
  fault?: Fault;
  /** The ids of the steps that the user has agreed to. */
  consentedSteps?: string[];
  /** What began it, if not the user. */
  policy?: PolicyId;
  leftovers?: Leftover[];
}

export interface Receipt extends Journal {
  outcome: Outcome;
  endedAt: number;
  headline?: Message;
  remarks: Message[];
  /** Of a stop that has not worked yet: what may remain if it works later. */
  remarksOnceEnded?: Message[];
  consent?: Consent & { stepId: string };
  failure?: Failure;
}
