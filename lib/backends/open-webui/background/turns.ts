import * as v from 'valibot';
import { digest } from '@/lib/model/digest';
import type { Reply, Turn, TurnCall } from '@/lib/model/turns/turn';
import type { Item, Message } from './client';

// One of Open WebUI's replies holds a whole run: every step of the model, with its calls and results.

const Arguments = v.fallback(v.pipe(v.string(), v.parseJson()), undefined);
const Texts = v.array(v.object({ text: v.string() }));

const ofType = (items: Item[], type: string) => items.filter((item) => item.type === type);
const isResult = ({ type }: Item) => type === 'function_call_output';
const textOf = (parts: { text?: string }[]) => parts.map(({ text }) => text).join('');
const writtenIn = (items: Item[], type: string) =>
  textOf(ofType(items, type).flatMap(({ content = [] }) => content));

/**
 * The calls that have run, run or ask. A running one says `completed`, which is of its arguments,
 * and one that the model is still writing `in_progress`. After a pause for approval they take turns
 * instead: the one that runs is `in_progress`, and the rest are `queued`.
 */
const callsIn = (step: Item[]) =>
  ofType(step, 'function_call').flatMap((call) => {
    const result = step.find((it) => isResult(it) && it.call_id === call.call_id);
    const isWhole = call.status !== 'in_progress' || call.approved || step.some(isResult);
    return result || (isWhole && call.status !== 'queued') ? { ...call, result } : [];
  });

function stepsOf({ output, done }: Message) {
  const steps: Item[][] = [[]];
  for (const item of output) {
    if (!isResult(item) && steps.at(-1)?.some(isResult)) steps.push([]);
    steps.at(-1)?.push(item);
  }
  // An empty answer leaves no item.
  return done && steps.at(-1)?.some(isResult) ? [...steps, []] : steps;
}

export const inputOf = (call: Item) => v.parse(Arguments, call.arguments);

export const openCalls = (reply: Message) =>
  callsIn(stepsOf(reply).at(-1) ?? []).filter(({ result }) => !result);

function toCall({ result, ...call }: Item & { result?: Item }): TurnCall {
  const { call_id: id = '', name: tool = '' } = call;
  const { output, status } = result ?? {};
  const told = v.is(Texts, output)
    ? { text: textOf(output) }
    : { digest: digest(JSON.stringify(output ?? id)) };
  return {
    id,
    tool,
    input: inputOf(call),
    startsSubagent: tool === 'delegate_task',
    result: result && { ...told, isError: status === 'failed' },
  };
}

/** Usage is stored for the whole run, and only once that has ended by itself. */
function asLast(step: Reply, reply: Message): Reply {
  const { done, output, content, error, usage, files, embeds } = reply;
  if (!done) return { ...step, finish: undefined };
  const showsOther = files?.length || embeds?.length || (content && output.length === 0);
  const words = error?.content;
  const message = typeof words === 'string' ? words : JSON.stringify(words);
  const wasStopped = output.some(({ status }) => status === 'incomplete' || status === 'rejected');
  return {
    ...step,
    text: showsOther && !step.text?.trim() ? undefined : step.text,
    finish: wasStopped ? 'aborted' : 'stop',
    error: message ? { message } : undefined,
    usage: usage && { tokens: usage.total_tokens ?? 0, cost: usage.cost },
  };
}

/** The run's steps. None carries a time. */
export const toTurns = (reply: Message) =>
  stepsOf(reply).flatMap((items, at, { length }): Turn[] => {
    const id = `${reply.id} ${at}`;
    const [text, reasoning] = [writtenIn(items, 'message'), writtenIn(items, 'reasoning')];
    const calls = callsIn(items).map(toCall);
    const step: Reply = { kind: 'reply', id, text, reasoning, calls, finish: 'calls' };
    const turn = at === length - 1 ? asLast(step, reply) : step;
    const isCompacted = items.some(({ type }) => type === 'open_webui:context_compaction');
    return isCompacted ? [{ kind: 'compaction', id: `before ${id}` }, turn] : [turn];
  });
