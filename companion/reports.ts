import * as v from 'valibot';

// What the companion tells Unstick. Times are the server's, in ms. Unstick checks a report by these
// schemas. The companion takes only their types, as it may import no package.

const number = v.optional(v.number());
/** One that pi or a provider fills, with anything. */
const foreign = <Schema extends v.GenericSchema>(schema: Schema) =>
  v.fallback(v.optional(schema), undefined);

const vitalsSchema = v.object({
  /** The busiest of the call's processes, or else the youngest. */
  name: v.string(),
  cpuPercent: v.number(),
  /** Absent where the system doesn't say. */
  bytesPerS: number,
  /** When they last used any CPU, or read or wrote anything. */
  activeAt: v.number(),
  /** When they last did enough of that to count as work. */
  busyAt: number,
});

const callSchema = v.object({
  id: v.string(),
  tool: v.string(),
  /** Here and in `partial`, long texts are cut. */
  args: v.unknown(),
  startedAt: v.number(),
  partial: v.optional(v.object({ text: v.string(), details: v.optional(v.unknown()) })),
  updatedAt: number,
  vitals: v.optional(vitalsSchema),
});

/** As in pi's `extension_ui_request`. */
export const dialogSchema = v.object({
  id: v.string(),
  method: v.string(),
  title: foreign(v.string()),
  message: foreign(v.string()),
  options: foreign(v.array(v.string())),
});

const runSchema = v.object({
  isStreaming: v.boolean(),
  isCompacting: v.boolean(),
  /** The last event, other than a call's update. Absent if none has been heard. */
  progressAt: number,
  calls: v.array(callSchema),
  /** Those that wait for the user. */
  dialogs: v.array(dialogSchema),
  retry: v.optional(
    v.object({
      attempt: foreign(v.number()),
      maxAttempts: foreign(v.number()),
      errorMessage: foreign(v.string()),
      until: v.number(),
    }),
  ),
  /** The end of the text and reasoning that the model is writing, and how long they are. */
  reply: v.optional(v.object({ id: v.string(), tail: v.string(), length: v.number() })),
  /** A prompt through pi-web began it, and not an extension. */
  wasPrompted: v.boolean(),
  /** How many images its queued prompts have. Absent where pi's queues can't be read. */
  queuedImages: number,
});

const transcriptSchema = v.object({
  /** The time of the message that began the newest run. */
  runId: v.optional(v.string()),
  /** Of that whole run, with its subagents. */
  totals: v.object({
    steps: v.number(),
    tokens: foreign(v.number()),
    cost: foreign(v.number()),
    subagents: v.number(),
    isPartial: v.boolean(),
  }),
  /** The last few, with long texts cut. The stream leaves out those that it has sent. */
  messages: v.array(v.unknown()),
});

/** A process that lives on after its call was ended. */
const leftSchema = v.object({
  key: v.string(),
  pid: v.number(),
  command: v.string(),
  /**
   * It had `detached` itself, is only `likely` the call's, was `kept` since ending is switched off,
   * or `resists` a KILL.
   */
  why: v.picklist(['detached', 'likely', 'kept', 'resists']),
});

/** What became of a session's processes at its last stop or skip. */
const endingSchema = v.object({
  at: v.number(),
  isDone: v.boolean(),
  /** The processes could not be listed. */
  hasFailed: v.boolean(),
  /** Later commands of a batch may have run. */
  mayHaveGoneOn: v.boolean(),
  /** Their commands. */
  ended: v.array(v.string()),
  left: v.array(leftSchema),
});

/** What the user has decided, in any browser. */
const decisionsSchema = v.object({
  /** They have tried to stop that run, or have cancelled what Unstick would do to it. */
  run: v.optional(v.object({ id: v.string(), wish: v.picklist(['stop', 'leave-alone']) })),
  /** False once it has ended. Absent if it was not set since the server started. */
  isKeptStopped: v.optional(v.boolean()),
});

const sessionSchema = v.object({
  decisions: v.optional(decisionsSchema),
  /** Only while its agent runs: not for a `!` command or a compaction by themselves. */
  run: v.optional(runSchema),
  /** While it runs, and for a little longer. */
  transcript: v.optional(transcriptSchema),
  /** When its last run ended. That of a short run may be all that is seen of it. */
  endedAt: number,
  /** When an extension last tried to start it again after a stop. */
  refusedAt: number,
  /** Only in the answer to a request. */
  queue: v.optional(v.array(v.string())),
  /** Until the command `told` says that a receipt has it. */
  ending: v.optional(endingSchema),
});

export const stateSchema = v.object({
  at: v.number(),
  endsProcesses: v.boolean(),
  /** False on a system whose processes it can't list. */
  seesProcesses: v.boolean(),
  running: v.array(v.string()),
  /** On the stream, only those that have changed. Null for one that is no longer loaded. */
  sessions: v.record(v.string(), v.nullable(sessionSchema)),
});

export type VitalsReport = v.InferOutput<typeof vitalsSchema>;
export type Dialog = v.InferOutput<typeof dialogSchema>;
export type CallReport = v.InferOutput<typeof callSchema>;
export type RunReport = v.InferOutput<typeof runSchema>;
export type TranscriptReport = v.InferOutput<typeof transcriptSchema>;
export type LeftProcess = v.InferOutput<typeof leftSchema>;
export type EndingReport = v.InferOutput<typeof endingSchema>;
export type DecisionsReport = v.InferOutput<typeof decisionsSchema>;
export type SessionReport = v.InferOutput<typeof sessionSchema>;
export type StateReport = v.InferOutput<typeof stateSchema>;
