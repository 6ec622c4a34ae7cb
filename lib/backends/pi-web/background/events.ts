import * as v from 'valibot';
import { parseResponse } from '@/lib/background/http/response';
import { queueEntries } from './client';

const event = <const Type extends string, Entries extends v.ObjectEntries>(
  type: Type,
  entries: Entries,
) => v.object({ type: v.literal(type), ...entries });

const call = { toolCallId: v.string(), toolName: v.string() };
const blockSchema = v.object({
  text: v.optional(v.string()),
  thinking: v.optional(v.string()),
  arguments: v.optional(v.unknown()),
});
/** All that a list of content blocks holds, as one text. */
const textSchema = v.pipe(
  v.optional(v.fallback(v.array(blockSchema), []), []),
  v.transform((blocks) =>
    blocks.map((it) => it.text ?? it.thinking ?? JSON.stringify(it.arguments) ?? '').join(''),
  ),
);

const eventSchema = v.variant('type', [
  event('connected', {}),
  event('message_start', {
    message: v.object({ role: v.string(), timestamp: v.optional(v.number()), content: textSchema }),
  }),
  event('message_update', {
    assistantMessageEvent: v.optional(v.object({ delta: v.optional(v.string()) })),
  }),
  event('message_end', {}),
  event('tool_execution_start', { ...call, args: v.optional(v.unknown()) }),
  event('tool_execution_update', {
    ...call,
    // A tool may send anything.
    partialResult: v.fallback(v.object({ content: textSchema, details: v.optional(v.unknown()) }), {
      content: '',
    }),
  }),
  event('tool_execution_end', { ...call, result: v.optional(v.unknown()) }),
  event('bash_execution_update', {}),
  event('queue_update', queueEntries),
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
    method: v.string(),
    title: v.nullish(v.string()),
    closed: v.optional(v.boolean()),
  }),
  event('extension_ui_closed', { id: v.string() }),
]);

export type PiEvent = v.InferOutput<typeof eventSchema>;

const knownTypes = new Set<string>(eventSchema.options.map(({ entries }) => entries.type.literal));
/** The other methods only tell the user something. */
const dialogMethods = ['confirm', 'select', 'input', 'editor', 'custom'];
const headSchema = v.object({ type: v.string(), method: v.optional(v.unknown()) });

/** Undefined for the many kinds that say nothing of what a run waits for. */
export function parseEvent(data: unknown) {
  const { type, method } = parseResponse(headSchema, data);
  const isNotice =
    type === 'extension_ui_request' &&
    typeof method === 'string' &&
    !dialogMethods.includes(method);
  return knownTypes.has(type) && !isNotice ? parseResponse(eventSchema, data) : undefined;
}
