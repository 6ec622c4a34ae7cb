import type { ProviderError } from '../refusal';
import type { Call, Usage } from '../snapshot';

// A transcript in no app's terms. A backend translates its wire into these, and a `TurnReader`
// makes every fact from them. Times are by the browser's clock. What an app doesn't tell is left
// out, and is then taken as unknown.

export type Turn = Prompt | Reply | Compaction | ResultTurn;

/** One that still waits in a queue is not a turn yet. */
export interface Prompt {
  kind: 'prompt';
  /** Every turn's id is unlike any other of its session, and the same at each reading. */
  id: string;
  at?: number;
  /** `extension` is anything but a person: a plugin, or the app itself after a compaction. */
  by?: 'person' | 'extension';
  /** Give it if you can: runs whose prompts say something new are never called spinning. */
  text?: string;
  /** It came during a run, which goes on. Any other prompt begins a run. */
  joinsRun?: boolean;
}

/** One answer of the model, or one step. It may be read again and again as it grows. */
export interface Reply {
  kind: 'reply';
  id: string;
  /** When it began, and when it ended. */
  at?: number;
  endedAt?: number;
  /** `''` if it has none. Left out, it is unknown, and so the reply is never called empty. */
  text?: string;
  reasoning?: string;
  /** Those whose arguments are whole. */
  calls?: TurnCall[];
  /** Absent while the model writes it, and if a restart cut it off. */
  finish?: Finish;
  /** The provider's. A user's stop is none. */
  error?: ProviderError;
  /** Of this reply alone. */
  usage?: Usage;
}

/** `aborted` is somebody's stop. `other` is a reason that the app doesn't know, or none at all. */
export type Finish = 'stop' | 'calls' | 'length' | 'aborted' | 'error' | 'other';

/** The app has summarized the context. The summary itself is no reply. */
export interface Compaction {
  kind: 'compaction';
  id: string;
  at?: number;
  usage?: Usage;
  /** It failed, and so ended the run. */
  error?: ProviderError;
}

/** While it is open, all else that it says of a `Call` is passed on to the actor's. */
export interface TurnCall extends Partial<Call> {
  /** Unlike any other of its reply. */
  id: string;
  tool: string;
  /** Its arguments, parsed. */
  input: unknown;
  /** Counts in `totals.subagents`. Only for a subagent that gets no reader of its own. */
  startsSubagent?: boolean;
  /** Absent while it is open. */
  result?: Result;
}

/** With neither `text` nor `digest`, it is not known to be the same as any other. */
export interface Result {
  /** What the model was told. With a `digest` it may be cut, best to its start and its end. */
  text?: string;
  /** Differs whenever the whole result does. For one that is cut, or that is more than text. */
  digest?: string;
  /** The app says that the call failed, or that its command's exit code was not 0. */
  isError?: boolean;
  at?: number;
}

/** For apps that send a result apart from its call, which is then one of the last reply's. */
export interface ResultTurn extends Result {
  kind: 'result';
  callId: string;
}
