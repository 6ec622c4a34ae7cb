import * as v from 'valibot';
import { judgeLastReply } from '@/lib/model/early-end';
import type { EarlyEnd } from '@/lib/model/snapshot';
import { type Client, type Message, textOf } from './client';

const unreadText = v.object({ type: v.literal('text'), text: v.optional(v.undefined()) });

const replyOf = (message: Message) => ({
  text: textOf(message),
  tools: [message.content ?? []]
    .flat()
    .flatMap((it) => (it instanceof Object && 'toolName' in it ? it.toolName : [])),
});

/** What the last of `turns` would mean if nothing ran. */
export function earlyEndOf(turns: Message[], { http }: Client): EarlyEnd | undefined {
  const [last, begun] = [turns.at(-1), turns.findLast(({ role }) => role !== 'toolResult')];
  if (!last?.timestamp || !begun) return undefined;
  const when = { id: String(begun.timestamp), at: http.localTime(last.timestamp) };
  if (last.role !== 'assistant' || last.stopReason === 'toolUse') {
    // The companion's settle leaves a result with no reply after it.
    return textOf(last).startsWith('Stopped by the user')
      ? undefined
      : { ...when, kind: 'restart' };
  }

  const { stopReason, errorMessage: message = '', content } = last;
  if (stopReason === 'aborted' || /\babort/i.test(message) || content === undefined)
    return undefined;
  // Text that can't be read is not known to be empty.
  if ([content].flat().some((block) => v.is(unreadText, block))) return undefined;
  const before = turns.slice(0, -1).findLast(({ role }) => role !== 'toolResult');
  const error = stopReason === 'error' ? { message } : undefined;
  const verdict = judgeLastReply(
    { ...replyOf(last), error, wasCutOff: stopReason === 'length' },
    before?.role === 'assistant' ? replyOf(before) : undefined,
  );
  return verdict && { ...verdict, ...when };
}
