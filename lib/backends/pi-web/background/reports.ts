import * as v from 'valibot';
import type { StateReport } from '@/companion/protocol';
import { detail } from '@/lib/watch/http/response';

// What the companion tells. companion/protocol.ts explains the fields.

const time = v.optional(v.number());

const callSchema = v.object({
  id: v.string(),
  tool: v.string(),
  args: v.unknown(),
  startedAt: v.number(),
  position: detail(v.number()),
  partial: v.optional(v.object({ text: v.string(), details: v.optional(v.unknown()) })),
  updatedAt: time,
  vitals: v.optional(
    v.object({
      name: v.string(),
      cpuPercent: v.number(),
      bytesPerS: v.optional(v.number()),
      activeAt: v.number(),
      busyAt: time,
    }),
  ),
});

const runSchema = v.object({
  runId: v.optional(v.string()),
  isStreaming: v.boolean(),
  isCompacting: v.boolean(),
  progressAt: time,
  calls: v.array(callSchema),
  dialogs: v.array(v.string()),
  retry: v.optional(
    v.object({
      attempt: detail(v.number()),
      maxAttempts: detail(v.number()),
      errorMessage: detail(v.string()),
      until: v.number(),
    }),
  ),
  reply: detail(v.object({ id: v.string(), tail: v.string(), length: v.number() })),
  finished: v.array(
    v.object({
      id: v.string(),
      tool: v.string(),
      input: v.unknown(),
      result: v.string(),
      usage: detail(v.object({ tokens: v.number(), cost: detail(v.number()) })),
    }),
  ),
  wasPrompted: v.boolean(),
  queuedImages: v.optional(v.number()),
});

const endingSchema = v.object({
  at: v.number(),
  isDone: v.boolean(),
  hasFailed: v.boolean(),
  mayHaveGoneOn: v.boolean(),
  ended: v.array(v.string()),
  left: v.array(
    v.object({
      key: v.string(),
      pid: v.number(),
      command: v.string(),
      why: v.picklist(['detached', 'likely', 'kept', 'resists']),
    }),
  ),
});

const decisionsSchema = v.object({
  run: v.optional(v.object({ id: v.string(), wish: v.picklist(['stop', 'leave-alone']) })),
  isKeptStopped: v.optional(v.boolean()),
});

const sessionSchema = v.object({
  decisions: v.optional(decisionsSchema),
  run: v.optional(runSchema),
  endedAt: time,
  refusedAt: time,
  queue: v.optional(v.array(v.string())),
  ending: v.optional(endingSchema),
});

export const stateSchema: v.GenericSchema<unknown, StateReport> = v.object({
  at: v.number(),
  endsProcesses: v.boolean(),
  seesProcesses: v.boolean(),
  running: v.array(v.string()),
  sessions: v.record(v.string(), v.nullable(sessionSchema)),
});
