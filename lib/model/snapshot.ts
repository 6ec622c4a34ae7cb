import type { ActionName, Leftover } from './action';
import { type Failure, failureOf } from './failure';
import type { Message } from './message';
import type { Refusal } from './refusal';
import type { Totals } from './totals';

// What every backend reports. All of it is JSON, and all times are by the browser's clock, in ms.

export type Json = string | number | boolean | null | Json[] | { [key: string]: Json | undefined };

export interface Session<Details = unknown> {
  id: string;
  title: string;
  /** The folder that it works in. Only its name is kept. */
  project?: string;
  /** Where the app shows it, on the server's origin. */
  path: string;
  /** Each runs, and is stopped, on its own. Most apps have one a session. */
  actors: [Actor, ...Actor[]];
  /** For the backend's own page half. The core passes it on unread. */
  details?: Details;
  /** Set when this session can't be read though others can. It is then shown as offline. */
  failure?: Failure;
  /** The server has no such session, so a run that it had did not finish. */
  isMissing?: boolean;
}

export type Phase = 'idle' | 'running' | 'interrupted' | 'never-started' | 'finished' | 'failed';

/** What the user has said of one run: by trying to stop it, or by Cancel. Neither is continued unasked. */
export type Wish = 'stop' | 'leave-alone';

export interface Actor {
  id: string;
  name?: Message | string;
  phase: Phase;
  /** Differs from run to run, so that a stop can't hit a newer one. */
  runId?: string;
  /** When that run began, if that is known. */
  startedAt?: number;
  /** The server itself knows that a person's prompt began it. */
  wasPrompted?: boolean;
  /** How many of the prompts that the app's page has sent wait behind it. */
  queuedPrompts?: number;
  /** These two are what the user has decided in any browser, where the server holds that. */
  wish?: Wish;
  isKeptStopped?: boolean;
  /** When the server last kept something from starting it again after a stop. */
  restartRefusedAt?: number;
  /** It keeps the server from being read, so the rest is as last known. */
  isBlocking?: boolean;
  /** It is then at most slow, unless it ignores a stop, and nothing is done unasked. */
  doubt?: Doubt;
  /** What a stop would set off or lose. Auto-stop leaves a run alone if something would be lost. */
  stopWarning?: { text: Message; isLoss?: boolean };
  /** Why Continue is not offered, where it could not go out with the run's own tools and request. */
  cannotContinue?: Message;
  /** What runs when no call does. The default is the model. */
  work?: Message;
  /** The model has begun a reply, and has yet to end it. */
  isWriting?: boolean;
  /** The calls without a result, oldest first. */
  calls: Call[];
  wait?: Wait;
  question?: Question;
  progress: Progress;
  /** Of the run that `runId` names, or at rest of the last one. Only a top-level actor's are read. */
  totals?: Totals;
  /** How its run gets nowhere. At rest, only a loop of `runs` counts. */
  loop?: Loop;
  /** For one at rest whose last run doesn't look finished. The core decides whether that is news. */
  earlyEnd?: EarlyEnd;
  /** For one at rest: the end of its last answer, and whether somebody's stop cut that off. */
  lastWords?: string;
  wasStopped?: boolean;
  /** What its last stop ended and left running, if no receipt tells of that: the app's own Stop. */
  lastStop?: LastStop;
  /** The backend's longer normal waits, for when no call runs. */
  thresholds?: ThresholdOverrides;
  /** As for a call, for when none runs: the model's text can't be followed. */
  isOutputUnseen?: boolean;
  /** What the user can do besides a stop: a repair, a remedy. */
  offers?: Offer[];
  notes?: Message[];
}

/** What else a long wait may be, where the app gives no way to tell that from a hang. */
export interface Doubt {
  /** Three or four words, shown in place of "Slow" or "Stuck". */
  title: Message;
  /** Why it can't be told, and how the user can find out. */
  text: Message;
}

export interface Call {
  id: string;
  tool: string;
  /** Where it stands for a batch, and the app doesn't say which of these runs. `tool` names all. */
  tools?: string[];
  args: string;
  /** The command, path or query in one line, where no argument's name gives it away. */
  summary?: string;
  startedAt: number;
  /** The limit that the call declares. Inside it, the call is at most slow. */
  timeoutMs?: number;
  /** How long past its limit the call may normally take. */
  graceMs?: number;
  /** How long a healthy stop may take during this call, where that is longer than the app's usual. */
  stopGraceMs?: number;
  thresholds?: ThresholdOverrides;
  /**
   * The app shows neither its output nor its subagent's work, so its silence proves nothing. It is
   * stuck only past `timeoutMs`, its own `thresholds.stuckMs`, or the user's threshold for its tool.
   */
  isOutputUnseen?: boolean;
  /** The end of what it has printed. */
  output?: string;
  /** Where it has said that it listens. The core reads that from `output`, before it cuts that. */
  address?: string;
  vitals?: Vitals;
  /** The subagent that the call waits on. */
  child?: Actor;
  /** Present when the call can be failed alone. `confirm` says what else that would hit. */
  skip?: { confirm?: Message };
}

export interface Loop {
  kind:
    | 'text'
    | 'calls'
    // Calls that sleep between rounds; keys, clicks and scrolls; calls that differ by a number.
    | 'polling'
    | 'stepping'
    | 'counting'
    // Different calls, the same error.
    | 'failing'
    // Turns that bring nothing.
    | 'replies'
    | 'compactions'
    | 'runs';
  /** The same for as long as the loop is. */
  id: string;
  /** The passage, the error, the last answer, or the calls, one a line. */
  sample: string;
  rounds: number;
  /** Grows for as long as the loop goes on. */
  size: number;
  usage?: Usage;
  /** What is `failing`. Only an edit has a `file`, which is `''` if it is unknown or not just one. */
  failed?: { tool: string; file?: string };
  /** From the start to the end of the last few `runs`. */
  span?: { from: number; to: number };
}

export interface Usage {
  tokens: number;
  /** In US dollars. */
  cost?: number;
  /** It is the whole session's, as the app keeps no finer count. */
  isOfSession?: boolean;
}

export interface EarlyEnd {
  /** `looped` is the app's own verdict. `unknown` is for a death that looks just like a stop. */
  kind:
    | 'empty'
    | 'call-as-text'
    | 'cut-off'
    | 'unfinished'
    | 'refused'
    | 'restart'
    | 'looped'
    | 'unknown';
  /** Differs from run to run. */
  id: string;
  at?: number;
  /** The provider's or the app's own words. */
  message?: string;
  /** Of one that was `refused`. */
  refusal?: Refusal;
  /** The run was in this loop when it ended. */
  loop?: Loop['kind'];
}

export interface LastStop {
  /** Differs from stop to stop. */
  id: string;
  at: number;
  remarks: Message[];
  leftovers: Leftover[];
}

/** What a call's processes do. */
export interface Vitals {
  /** The busiest of them. */
  name: string;
  cpuPercent: number;
  /** What they read and write. Absent where the system doesn't say. */
  bytesPerS?: number;
  /** When they last did anything at all. */
  activeAt: number;
  /** When they last did enough to count as work. */
  busyAt?: number;
}

export interface Progress {
  /** When the last progress happened, if that is known. */
  at?: number;
  /** Anything that changes with progress, for where its time is not known. */
  mark?: string;
  /** When the backend last really observed it, if it can't watch all the time. */
  observedAt?: number;
}

export interface ThresholdOverrides {
  slowMs?: number;
  stuckMs?: number;
}

export interface Wait {
  reason: Message;
  until: number;
  /** The app will ask its model again. This is why the last request failed, or `''` if unknown. */
  retryAfter?: string;
}

export interface Question {
  text: Message | string;
  /** When it was asked, if the server says. */
  askedAt?: number;
  /** Where to answer, if not in the session itself. */
  path?: string;
  /** Present if the connection can `answer` it. */
  form?: Form;
}

/** A request of the app's that takes one click to answer. */
export interface Form {
  /** The app's own, and the session that asks, which may be a subagent's. */
  id: string;
  askerId: string;
  /** All that a yes would allow, or the whole question. It is never cut. */
  text: string;
  /** Those of a simple choice. With none, it asks for a permission. */
  options?: string[];
}

export interface Offer {
  action: ActionName;
  label: Message;
  /** Stands beside the button. */
  warning?: Message;
  /** Shown after a first click, and acted on only after a second. */
  confirm?: Message;
}

/** The actor and all its subagents. */
export const withSubagents = (actor: Actor): Actor[] => [
  actor,
  ...actor.calls.flatMap((call) => (call.child ? withSubagents(call.child) : [])),
];

export const findActor = <Kind extends Actor>(
  { actors }: { actors: Kind[] },
  id: string | undefined,
) => actors.find((actor) => actor.id === id);

/** A call of the actor's own, or of one of its subagents. */
export const findCall = (actor: Actor, id: string | undefined) =>
  withSubagents(actor)
    .flatMap(({ calls }) => calls)
    .find((call) => call.id === id);

/** Whether anything shows that its run was under way at `time`. */
export const hadBegunBy = ({ progress, calls }: Actor, time: number) =>
  [progress.at, ...calls.map(({ startedAt }) => startedAt)].some(
    (at) => at !== undefined && at <= time,
  );

/** An actor that does nothing. */
export const idleActor = (id: string, phase: Phase = 'idle'): Actor => ({
  id,
  phase,
  calls: [],
  progress: {},
});

/** For a session of which nothing is known but that it doesn't run. */
export const idleSession = (id: string, path: string): Session<never> => ({
  id,
  title: id,
  path,
  actors: [idleActor(id)],
});

export const missingSession = (id: string, path: string): Session<never> => ({
  ...idleSession(id, path),
  isMissing: true,
});

/** Takes one session offline. The core keeps its last good snapshot, its clock and its Force stop. */
export const unreadableSession = (id: string, path: string, error: unknown): Session<never> => ({
  ...idleSession(id, path),
  failure: failureOf(error),
});
