import * as v from 'valibot';
import { dialogSchema } from '@/companion/reports';
import { minute } from '@/lib/model/time';
import { detail, parseResponse } from '@/lib/watch/http/response';
import { queueEntries } from './client';
import { messageSchema } from './messages';

const event = <const Type extends string, Entries extends v.ObjectEntries>(
  type: Type,
  entries: Entries,
) => v.object({ type: v.literal(type), ...entries });

/** pi's default cap on the pause before a retry. */
export const longestRetryPauseMs = minute;

const blockSchema = v.pipe(
  v.looseObject({ text: detail(v.string()), thinking: detail(v.string()) }),
  v.check((block) => block.type !== 'text' || block.text !== undefined),
  v.transform((it) => it.text ?? it.thinking ?? JSON.stringify(it.arguments ?? it)),
);
/** All that a list of content blocks holds, as one text. */
const textSchema = v.pipe(
  v.array(blockSchema),
  v.transform((texts) => texts.join('')),
);
/** A tool may send anything, and a change in any of it is progress. */
const partialResultSchema = v.union([
  v.object({ content: textSchema, details: v.optional(v.unknown()) }),
  v.pipe(
    v.unknown(),
    v.transform((details) => ({ content: undefined, details })),
  ),
]);
const call = { toolCallId: v.string(), toolName: v.string() };
const message = v.pipe(
  v.looseObject({ role: v.string(), timestamp: detail(v.number()) }),
  v.transform((it) => ({
    role: it.role,
    timestamp: it.timestamp,
    length: v.parse(detail(textSchema), it.content)?.length,
    whole: v.parse(detail(messageSchema), it),
  })),
);
/** As a transcript has it. */
const compaction = v.pipe(
  v.looseObject({}),
  v.transform((details) => ({
    role: 'custom',
    customType: 'compaction',
    details,
    usage: details.usage,
  })),
  v.any(),
  messageSchema,
);
const retry = {
  attempt: detail(v.number()),
  maxAttempts: detail(v.number()),
  delayMs: v.fallback(v.number(), longestRetryPauseMs),
  errorMessage: v.fallback(v.string(), ''),
};

const eventSchema = v.variant('type', [
  event('connected', { isStreaming: detail(v.boolean()) }),
  event('message_start', { message }),
  event('message_update', {
    assistantMessageEvent: detail(
      v.object({ type: detail(v.string()), delta: detail(v.string()) }),
    ),
  }),
  event('message_end', { message: detail(message) }),
  // Any message but the model's reply, which alone comes in the three steps above.
  event('whole_message', { message }),
  // The arguments hold the call's limit.
  event('tool_execution_start', { ...call, args: v.unknown() }),
  event('tool_execution_update', { ...call, partialResult: partialResultSchema }),
  event('tool_execution_end', { toolCallId: v.string() }),
  event('nested_call', {}),
  event('bash_execution_update', {}),
  event('queue_update', queueEntries),
  event('auto_retry_start', retry),
  event('compaction_start', {}),
  event('compaction_end', { result: detail(compaction) }),
  event('agent_settled', {}),
  event('extension_ui_request', { ...dialogSchema.entries, closed: v.optional(v.boolean()) }),
  event('extension_ui_closed', { id: v.string() }),
]);

export type PiEvent = v.InferOutput<typeof eventSchema>;

/** Whether a reply's update is of its text or its reasoning, and not of a call. */
export const isProse = (updateType: string) => /^(text|thinking)_/.test(updateType);

const knownTypes = new Set<string>(eventSchema.options.map(({ entries }) => entries.type.literal));
/** The other methods only tell the user something. */
const dialogMethods = ['confirm', 'select', 'input', 'editor', 'custom'];
/** Other releases' and a compaction's names for the same news. */
const aliases = new Map([
  ['bash_output', 'bash_execution_update'],
  ['summarization_retry_scheduled', 'auto_retry_start'],
]);
const headSchema = v.looseObject({ type: v.string() });
const otherRoleSchema = v.object({ role: v.pipe(v.string(), v.notValue('assistant')) });

/** Undefined for the many kinds that say nothing of what a run waits for. */
export function parseEvent(data: unknown): PiEvent | undefined {
  const fields = parseResponse(headSchema, data);
  const { method, parentToolCallId } = fields;
  const type = aliases.get(fields.type) ?? fields.type;
  // A call that a tool makes itself is progress of that tool, and is never replayed.
  if (parentToolCallId && type.startsWith('tool_execution_')) return { type: 'nested_call' };
  if (type.startsWith('message_') && v.is(otherRoleSchema, fields.message)) {
    // Its end follows its start at once, and in newer releases the start has only the role.
    if (type !== 'message_end') return undefined;
    return parseResponse(eventSchema, { ...fields, type: 'whole_message' });
  }
  const isNotice =
    type === 'extension_ui_request' &&
    typeof method === 'string' &&
    !dialogMethods.includes(method);
  if (isNotice || !knownTypes.has(type)) return undefined;
  return parseResponse(eventSchema, { ...fields, type });
}
