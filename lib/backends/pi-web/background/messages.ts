import * as v from 'valibot';
import type { LocalTime } from '@/lib/backends/kit/times';
import type { Finish, Reply, Turn } from '@/lib/model/turns/turn';
import { detail } from '@/lib/watch/http/response';
import { toCall } from './calls';

// pi's messages, as a transcript, a stream and the companion all give them, and their turns.

const text = detail(v.string());
const type = v.literal('toolCall');
// The input holds the call's limit.
const callSchema = v.union([
  v.object({ type, id: v.string(), name: v.string(), arguments: v.unknown() }),
  v.pipe(
    v.object({ type, toolCallId: v.string(), toolName: v.string(), input: v.unknown() }),
    v.transform((it) => ({ id: it.toolCallId, name: it.toolName, arguments: it.input })),
  ),
]);
const proseSchema = v.object({
  type: v.pipe(v.string(), v.notValue('toolCall')),
  text,
  thinking: text,
});

export const messageSchema = v.pipe(
  v.object({
    role: v.string(),
    customType: text,
    timestamp: detail(v.number()),
    content: v.nullish(v.union([v.string(), v.array(v.union([callSchema, proseSchema]))])),
    usage: detail(
      v.object({ totalTokens: v.number(), cost: detail(v.object({ total: v.number() })) }),
    ),
    toolCallId: v.optional(v.string()),
    toolName: text,
    isError: detail(v.boolean()),
    details: detail(
      v.object({ sessionId: text, firstKeptEntryId: text, tokensBefore: detail(v.number()) }),
    ),
    stopReason: v.optional(v.string()),
    errorMessage: text,
  }),
  v.transform(({ content, usage, ...fields }) => {
    const blocks = Array.isArray(content)
      ? content
      : [v.parse(proseSchema, { type: 'text', text: content })];
    const prose = blocks.flatMap((block) => ('name' in block ? [] : block));
    // Text that can't be read is not known to be empty.
    const isUnread = prose.some((it) => it.type === 'text' && it.text === undefined);
    return {
      ...fields,
      text: isUnread ? undefined : prose.map((it) => it.text).join(''),
      reasoning: prose.map((it) => it.thinking).join(''),
      calls: blocks.filter((block) => 'name' in block),
      usage: usage && { tokens: usage.totalTokens, cost: usage.cost?.total },
    };
  }),
);
export type Message = v.InferOutput<typeof messageSchema>;

export const isTurn = ({ role }: { role: string }) => /^(user|assistant|toolResult)$/.test(role);

/** A run begins with a prompt, or with an extension's message once the run before has ended. */
export function beginsRun({ role, customType }: Message, at: number, messages: Message[]) {
  if (role !== 'custom' || customType === 'compaction') return role === 'user';
  const before = messages.slice(0, at).findLast((it) => it.customType !== 'compaction');
  return /^(stop|aborted)$/.test(before?.stopReason ?? '');
}

const finishes = new Map<unknown, Finish>([
  ['toolUse', 'calls'],
  ...(['stop', 'length', 'aborted', 'error'] as const).map((it) => [it, it] as const),
]);

function replyOf(message: Message, at: number | undefined): Reply {
  const { timestamp, text, reasoning, usage, stopReason, errorMessage = '' } = message;
  const finish = /\babort/i.test(errorMessage) ? 'aborted' : (finishes.get(stopReason) ?? 'other');
  const calls = message.calls.map(({ id, name, arguments: input }, index, all) => ({
    ...toCall(id, name, input, at ?? 0),
    input,
    position: all.slice(0, index).filter((earlier) => earlier.name === name).length,
  }));
  const error = finish === 'error' ? { message: errorMessage } : undefined;
  return { kind: 'reply', id: String(timestamp), at, text, reasoning, calls, finish, error, usage };
}

/** What follows the last turn is left out, as it would hide how the run has ended. */
export const turnsOf = (messages: Message[], localTime: LocalTime) =>
  messages.slice(0, messages.findLastIndex(isTurn) + 1).flatMap((message, index): Turn | [] => {
    const {
      role,
      customType,
      timestamp,
      toolCallId: callId,
      text,
      isError,
      details,
      usage,
    } = message;
    const at = localTime(timestamp);
    if (role === 'assistant') return replyOf(message, at);
    if (callId !== undefined) return { kind: 'result', callId, text, isError, at };
    if (customType === 'compaction') {
      // Its event has no time to know it by.
      return {
        kind: 'compaction',
        id: `${details?.firstKeptEntryId} ${details?.tokensBefore}`,
        at,
        usage,
      };
    }
    if (!beginsRun(message, index, messages)) return [];
    // A stream and a transcript give an extension's message different times.
    const id = `prompt ${role === 'user' ? timestamp : messages.slice(0, index).findLast(isTurn)?.timestamp}`;
    return { kind: 'prompt', id, at, text, by: role === 'user' ? undefined : 'extension' };
  });
