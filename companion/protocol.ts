// What the companion tells Unstick. Times are the server's, in ms.

/** Unstick speaks only to a companion of its own version, so any change here needs a new one. */
export const version = 3;

/** The address under which it answers, as if it were a session: `/api/agent/unstick`. */
export const carrierId = 'unstick';

export interface VitalsReport {
  /** The busiest of the call's processes, or else the youngest. */
  name: string;
  cpuPercent: number;
  /** Absent where the system doesn't say. */
  bytesPerS?: number;
  /** When they last used any CPU, or read or wrote anything. */
  activeAt: number;
  /** When they last did enough of that to count as work. */
  busyAt?: number;
}

export interface CallReport {
  id: string;
  tool: string;
  /** Here and in `partial`, long texts are cut. */
  args: unknown;
  startedAt: number;
  position?: number;
  partial?: { text: string; details?: unknown };
  updatedAt?: number;
  vitals?: VitalsReport;
}

export interface FinishedReport {
  id: string;
  tool: string;
  /** Long texts are cut. */
  input: unknown;
  /** A fingerprint of its whole arguments and its result. */
  result: string;
  /** Of the reply that made it, for that reply's first call. */
  usage?: { tokens: number; cost?: number };
}

export interface RunReport {
  runId?: string;
  isStreaming: boolean;
  isCompacting: boolean;
  /** The last event, other than a call's update. Absent if none has been heard. */
  progressAt?: number;
  calls: CallReport[];
  /** The titles of the dialogs that wait for the user. */
  dialogs: string[];
  retry?: { attempt?: number; maxAttempts?: number; errorMessage?: string; until: number };
  /** The end of the text and reasoning that the model is writing, and how long they are. */
  reply?: { id: string; tail: string; length: number };
  /** The last calls, oldest first. */
  finished: FinishedReport[];
  /** A prompt through pi-web began it, and not an extension. */
  wasPrompted: boolean;
  /** How many images its queued prompts have. Absent where pi's queues can't be read. */
  queuedImages?: number;
}

/** A process that lives on after its call was ended. */
export interface LeftProcess {
  key: string;
  pid: number;
  command: string;
  /**
   * It had `detached` itself, is only `likely` the call's, was `kept` since ending is switched off,
   * or `resists` a KILL.
   */
  why: 'detached' | 'likely' | 'kept' | 'resists';
}

/** What became of a session's processes at its last stop or skip. */
export interface EndingReport {
  at: number;
  isDone: boolean;
  /** The processes could not be listed. */
  hasFailed: boolean;
  /** Later commands of a batch may have run. */
  mayHaveGoneOn: boolean;
  /** Their commands. */
  ended: string[];
  left: LeftProcess[];
}

/** What the user has decided, in any browser. */
export interface DecisionsReport {
  /** They have tried to stop that run, or have cancelled what Unstick would do to it. */
  run?: { id: string; wish: 'stop' | 'leave-alone' };
  /** False once it has ended. Absent if it was not set since the server started. */
  isKeptStopped?: boolean;
}

export interface SessionReport {
  decisions?: DecisionsReport;
  /** Only while its agent runs: not for a `!` command or a compaction by themselves. */
  run?: RunReport;
  /** When its last run ended. That of a short run may be all that is seen of it. */
  endedAt?: number;
  /** When an extension last tried to start it again after a stop. */
  refusedAt?: number;
  /** Only in the answer to a request. */
  queue?: string[];
  /** Until the command `told` says that a receipt has it. */
  ending?: EndingReport;
}

export interface StateReport {
  at: number;
  endsProcesses: boolean;
  /** False on a system whose processes it can't list. */
  seesProcesses: boolean;
  running: string[];
  /** On the stream, only those that have changed. Null for one that is no longer loaded. */
  sessions: Record<string, SessionReport | null>;
}
