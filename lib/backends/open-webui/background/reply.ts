import * as v from 'valibot';
import { digest } from '@/lib/model/digest';
import { judgeLastReply, type Reply } from '@/lib/model/early-end';
import type { FinishedCall } from '@/lib/model/loops/call-loop';
import { msg } from '@/lib/model/message';
import { describeArgs, line } from '@/lib/model/sanitize';
import type { EarlyEnd, Question } from '@/lib/model/snapshot';
import type { Item, Message } from './client';

// What one reply says. It holds a whole run: every turn of the model, with its calls and results.

const Arguments = v.fallback(v.pipe(v.string(), v.parseJson()), undefined);
const Asked = v.object({ questions: v.array(v.object({ question: v.string() })) });

export const inputOf = (call: Item) => v.parse(Arguments, call.arguments);
const isCall = ({ type }: Item) => type === 'function_call';
const isResult = ({ type }: Item) => type === 'function_call_output';
const textOf = (items: Item[]) =>
  items.flatMap(({ content = [] }) => content.map(({ text }) => text ?? '')).join('');

/** The model's turns, without the results between them. The last may be empty. */
function turnsOf({ output }: Message) {
  const turns: Item[][] = [[]];
  for (const item of output) {
    if (!isResult(item)) turns.at(-1)?.push(item);
    else if (turns.at(-1)?.length) turns.push([]);
  }
  return turns;
}

/** What the model has written or thought since its last results, and which turn that is. */
export function lastText(reply: Message) {
  const turns = turnsOf(reply);
  return { turnId: `${reply.id} ${turns.length}`, text: textOf(turns.at(-1) ?? []) };
}

const resultOf = ({ output }: Message, { call_id }: Item) =>
  output.findLast((item) => isResult(item) && item.call_id === call_id);

/**
 * The calls that run or ask. A running one says `completed`, which is of its arguments, and one that
 * the model is still writing `in_progress`. After a pause for approval they take turns instead: the
 * one that runs is `in_progress`, and the rest are `queued`.
 */
export const openCalls = (reply: Message) =>
  reply.output.filter((item, at) => {
    if (!isCall(item) || item.status === 'queued' || resultOf(reply, item)) return false;
    return item.status !== 'in_progress' || item.approved || reply.output.slice(at).some(isResult);
  });

export const finishedCalls = (reply: Message): FinishedCall[] =>
  reply.output
    .filter(isCall)
    .slice(-24)
    .flatMap((call) => {
      const { call_id: id = '', name: tool = '' } = call;
      const result = resultOf(reply, call);
      return result ? { id, tool, input: inputOf(call), result: result.output ?? id } : [];
    });

export const markOf = ({ output, content, statusHistory }: Message) =>
  digest(JSON.stringify([output, content, statusHistory]));

export function questionOf(reply: Message): Question | undefined {
  const call = openCalls(reply).find(({ status = '' }) => /^pending|approval/.test(status));
  if (!call) return undefined;
  const input = inputOf(call);
  if (call.name === 'ask_user' && v.is(Asked, input)) {
    return { text: input.questions.map(({ question }) => question).join('\n') };
  }
  return { text: msg('webui_approve', call.name ?? '', line(describeArgs(input), 200)) };
}

const toReply = (turn: Item[]): Reply => ({
  text: textOf(turn.filter(({ type }) => type === 'message')),
  tools: turn.filter(isCall).map(({ name }) => name ?? ''),
});

/** For a reply that is done. Its time is the server's, and that of the reply's start. */
export function earlyEndOf(reply: Message): EarlyEnd | undefined {
  const { id, output, content, error, usage, files, embeds, timestamp: at } = reply;
  if (output.some(({ status }) => status === 'incomplete' || status === 'rejected')) return;
  const [last = [], before] = turnsOf(reply).reverse();
  const words = error?.content;
  const message = typeof words === 'string' ? words : JSON.stringify(words);
  const verdict = judgeLastReply(
    { ...toReply(last), error: message ? { message } : undefined },
    before && toReply(before),
  );
  if (verdict?.kind !== 'empty') return verdict && { ...verdict, id, at };
  if (files?.length || embeds?.length || (content && output.length === 0)) return undefined;
  // A stop between two turns leaves the same, but with no count of tokens.
  return usage ? { kind: 'empty', id, at } : { kind: 'unknown', id };
}
