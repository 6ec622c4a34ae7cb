import * as v from 'valibot';

const event = <const Type extends string, Entries extends v.ObjectEntries>(
  type: Type,
  entries: Entries,
) => v.object({ type: v.literal(type), ...entries });

const call = { toolCallId: v.string(), toolName: v.string() };
const blocks = v.array(
  v.object({ text: v.optional(v.string(), ''), thinking: v.optional(v.string(), '') }),
);

const eventSchema = v.variant('type', [
  event('connected', {}),
  event('message_start', {
    message: v.object({
      role: v.string(),
      timestamp: v.optional(v.number()),
      content: v.fallback(blocks, []),
    }),
  }),
  event('message_update', {
    assistantMessageEvent: v.object({ delta: v.optional(v.string(), '') }),
  }),
  event('message_end', {}),
  event('tool_execution_start', { ...call, args: v.unknown() }),
  event('tool_execution_update', {
    ...call,
    partialResult: v.fallback(
      v.object({
        content: v.fallback(blocks, []),
        details: v.fallback(v.optional(v.object({ sessionId: v.optional(v.string()) })), undefined),
      }),
      { content: [] },
    ),
  }),
  event('tool_execution_end', { ...call, result: v.unknown() }),
  event('bash_execution_update', {}),
  event('auto_retry_start', {
    attempt: v.number(),
    maxAttempts: v.number(),
    delayMs: v.number(),
    errorMessage: v.optional(v.string(), ''),
  }),
  event('compaction_start', {}),
  event('compaction_end', {}),
  event('agent_settled', {}),
  event('extension_ui_request', {
    id: v.string(),
    // The other methods only tell the user something.
    method: v.picklist(['confirm', 'select', 'input', 'editor', 'custom']),
    title: v.optional(v.string()),
    closed: v.optional(v.boolean()),
  }),
  event('extension_ui_closed', { id: v.string() }),
]);

export type PiEvent = v.InferOutput<typeof eventSchema>;

/** Leaves out the many kinds that say nothing of what a run waits for. */
export const knownEvents = (values: unknown[]) =>
  values.flatMap((value) => {
    const parsed = v.safeParse(eventSchema, value);
    return parsed.success ? [parsed.output] : [];
  });
