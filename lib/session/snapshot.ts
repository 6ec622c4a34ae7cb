import type { Text } from '../text';
import type { Trouble } from '../transport/trouble';

// What every backend reports. All of it is JSON, and all times are by the browser's clock, in ms.

export interface Session<Details = unknown> {
  id: string;
  title: string;
  /** Where the app shows it, on the server's origin. */
  path: string;
  /** Each runs, and is stopped, on its own. Most apps have one a session. */
  actors: [Actor, ...Actor[]];
  /** For the backend's own page half. The core passes it on unread. */
  details?: Details;
  /** Set when this session can't be read though others can. It is then shown as offline. */
  trouble?: Trouble;
}

export type Phase = 'idle' | 'running' | 'interrupted' | 'never-started' | 'finished' | 'failed';

export interface Actor {
  id: string;
  name?: Text | string;
  phase: Phase;
  /** Differs from run to run, so that a stop can't hit a newer one. */
  runId?: string;
  /** What runs when no call does. The default is the model. */
  work?: Text;
  /** The calls without a result, oldest first. */
  calls: Call[];
  wait?: Wait;
  question?: Question;
  progress: Progress;
  /** Set when the same call keeps giving the same result. */
  repeating?: boolean;
  /** The backend's longer normal waits, for when no call runs. */
  patience?: Patience;
  /** What the user can do besides a stop: a repair, a remedy. */
  offers?: Offer[];
  notes?: Text[];
}

export interface Call {
  id: string;
  tool: string;
  args: string;
  startedAt: number;
  /** The limit that the call declares. Inside it, the call is at most slow. */
  timeoutMs?: number;
  /** How long past its limit the call may normally take. */
  graceMs?: number;
  patience?: Patience;
  /** The subagent that the call waits on. */
  child?: Actor;
  /** Present when the call can be failed alone. `confirm` says what else that would hit. */
  skip?: { confirm?: Text };
}

export interface Progress {
  /** When the last progress happened, if that is known. */
  at?: number;
  /** Anything that changes with progress, for where its time is not known. */
  mark?: string;
  /** When the backend last looked, if it can't watch all the time. */
  observedAt?: number;
}

export interface Patience {
  slowMs?: number;
  stuckMs?: number;
}

export interface Wait {
  reason: Text;
  until: number;
}

export interface Question {
  text: Text | string;
  /** Where to answer, if not in the session itself. */
  path?: string;
}

export interface Offer {
  /** Handed to the backend's `plan`. */
  action: string;
  label: Text;
  /** Stands beside the button. */
  warning?: Text;
  /** Shown after a first click, and acted on only after a second. */
  confirm?: Text;
}

/** The actor and all its subagents. */
export const family = (actor: Actor): Actor[] => [
  actor,
  ...actor.calls.flatMap((call) => (call.child ? family(call.child) : [])),
];

export const findActor = <Kind extends Actor>(
  { actors }: { actors: Kind[] },
  id: string | undefined,
) => actors.find((actor) => actor.id === id);

/** A call of the actor's own, or of one of its subagents. */
export const findCall = (actor: Actor, id: string | undefined) =>
  family(actor)
    .flatMap(({ calls }) => calls)
    .find((call) => call.id === id);
