import { hasFailed, type ToolCall } from '@/lib/backends/kit/opencode/calls';
import { finishOf, usageOf, wordsOf } from '@/lib/backends/kit/opencode/schema';
import type { LocalTime } from '@/lib/backends/kit/times';
import { digest } from '@/lib/model/digest';
import type { ProviderError } from '@/lib/model/refusal';
import type { Turn } from '@/lib/model/turns/turn';
import type { Message, ToolPart } from '../schema';

export const toolParts = (message: Message | undefined) =>
  message?.parts.filter((part): part is ToolPart => part.type === 'tool') ?? [];

export const isOpen = ({ state }: ToolPart) =>
  state.status === 'running' || state.status === 'pending';

export function childIdOf({ tool, state }: ToolPart) {
  const id = state.metadata?.sessionId;
  return tool === 'task' && typeof id === 'string' ? id : undefined;
}

export function toolCallOf(part: ToolPart, local: LocalTime): ToolCall {
  const { id, tool, state } = part;
  const { input, time, metadata, attachments, output: text = state.error } = state;
  const call = { id, tool, input, startedAt: local(time?.start) };
  if (isOpen(part)) {
    return { ...call, output: typeof metadata?.output === 'string' ? metadata.output : undefined };
  }
  const whole = attachments?.length ? digest([text, attachments].join()) : undefined;
  return {
    ...call,
    result: {
      text,
      digest: whole,
      isError: state.status === 'error' || hasFailed(metadata),
      at: local(time?.end),
    },
  };
}

export function promptOf({ info, parts }: Message, joinsRun: boolean, local: LocalTime): Turn {
  const isOwn = parts.every((part) => 'text' in part && (part.synthetic || part.auto));
  const { text } = wordsOf(parts);
  const by = isOwn ? 'extension' : undefined;
  return { kind: 'prompt', id: info.id, at: local(info.time.created), by, text, joinsRun };
}

function refusalIn({ error }: Message['info']): ProviderError | undefined {
  if (!error || error.name === 'MessageAbortedError') return undefined;
  const {
    message = error.name ?? '',
    statusCode,
    responseBody,
    responseHeaders,
  } = error.data ?? {};
  return { message, status: statusCode, body: responseBody, headers: responseHeaders };
}

export function replyOf(message: Message, local: LocalTime): Turn {
  const { id, time, error, finish, summary } = message.info;
  const turn = { id, at: local(time.created), usage: usageOf(message.info) };
  const refusal = refusalIn(message.info);
  if (summary) return { kind: 'compaction', ...turn, error: refusal };

  const calls = toolParts(message)
    .filter(({ state }) => state.status !== 'pending')
    .map((part) => toolCallOf(part, local));
  const words = wordsOf(message.parts);
  const reply = {
    kind: 'reply',
    ...turn,
    ...words,
    calls,
    endedAt: local(time.completed),
  } as const;
  if (error) return { ...reply, finish: refusal ? 'error' : 'aborted', error: refusal };
  if (time.completed === undefined) return reply;
  // Its parts are written before it ends, so without a reason for its end they may not be whole.
  return { ...reply, finish: finishOf(finish), text: finish ? words.text : undefined };
}
