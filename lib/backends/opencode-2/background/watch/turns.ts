import { hasFailed, type ToolCall } from '@/lib/backends/kit/opencode/calls';
import { finishOf, usageOf, wordsOf } from '@/lib/backends/kit/opencode/schema';
import type { LocalTime } from '@/lib/backends/kit/times';
import { digest } from '@/lib/model/digest';
import type { Reply as ReplyTurn, Result } from '@/lib/model/turns/turn';
import type { Message, Outcome, Reply, ToolItem } from '../schema';

export type Step = Omit<ReplyTurn, 'calls'> & { calls: ToolCall[] };

export const isReply = (message: Message): message is Reply => message.type === 'assistant';

export const toolsOf = (reply: Reply | undefined) =>
  reply?.content.filter((item): item is ToolItem => item.type === 'tool') ?? [];

/** A provider's ids need not differ from message to message. */
export const callId = (replyId: string, id: string) => `${replyId} ${id}`;

export function resultOf(
  { content, error, metadata }: Outcome,
  isError: boolean,
  at?: number,
): Result {
  const text = error?.message ?? content?.map((item) => item.text).join('\n');
  const isMoreThanText = content?.some((item) => item.text === undefined);
  const whole = isMoreThanText ? digest(JSON.stringify(content)) : undefined;
  return { text, digest: whole, isError: isError || hasFailed(metadata), at };
}

export function stepOf(reply: Reply, local: LocalTime): Step {
  const { id, time, content, finish } = reply;
  const calls = toolsOf(reply).flatMap(({ name: tool, state, time, ...item }): ToolCall | [] => {
    if (state.status === 'streaming') return [];
    const call = {
      id: callId(id, item.id),
      tool,
      input: state.input ?? {},
      startedAt: local(time.ran),
    };
    if (state.status === 'running') return call;
    return { ...call, result: resultOf(state, state.status === 'error', local(time.completed)) };
  });
  const times = { at: local(time?.created), endedAt: local(time?.completed) };
  const end = { usage: usageOf(reply), finish: finish === undefined ? finish : finishOf(finish) };
  return { kind: 'reply', id, calls, ...times, ...wordsOf(content), ...end };
}
