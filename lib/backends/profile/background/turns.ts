import type { LocalTime } from '@/lib/backends/kit/times';
import { describeArgs } from '@/lib/model/sanitize';
import { TurnReader } from '@/lib/model/turns/reader';
import type { Finish, Reply, Turn, TurnCall } from '@/lib/model/turns/turn';
import { timeIn } from '@/lib/profiles/json-path';
import type { TurnPaths } from '@/lib/profiles/schema';

/** All that the JSONPath of a field of `turns` matches in `value`. */
export type Look = (value: unknown, field: string, path: string) => unknown[];

/** By the words that providers and apps use. */
const finishes: [Finish, RegExp][] = [
  ['aborted', /abort|cancel|interrupt|stopped/i],
  ['error', /error|fail/i],
  ['length', /length|max.?(output.?)?tokens/i],
  ['calls', /tool|function/i],
  ['stop', /stop|end.?turn|complete|done/i],
];
/** Some apps give these as a reply's status until it ends. */
const unfinished = /^(false|pending|running|streaming|in.?progress)$/i;

function finishOf(reason: string | undefined, error: string | undefined) {
  if (error) return /abort|cancel|interrupt/i.test(error) ? 'aborted' : 'error';
  if (!reason || unfinished.test(reason)) return undefined;
  return finishes.find(([, words]) => words.test(reason))?.[0] ?? 'other';
}

const textOf = (matches: unknown[]) =>
  matches.length > 0 ? matches.map(describeArgs).join('') : undefined;

function sumOf(matches: unknown[]) {
  const numbers = matches.map((it) => Number(it)).filter((it) => it >= 0 && Number.isFinite(it));
  return numbers.length > 0 ? numbers.reduce((a, b) => a + b) : undefined;
}

/** The turns in a response, by a profile's paths. Their times are still the server's. */
export function findTurns(response: unknown, paths: TurnPaths, look: Look) {
  const { calls: callPaths, ...turnPaths } = paths;
  const finder =
    <Name extends string>(value: unknown, group: Partial<Record<Name, string>>, prefix = '') =>
    (name: Name) =>
      group[name] ? look(value, prefix + name, group[name]).filter((it) => it !== null) : [];

  function callOf(value: unknown, index: number): TurnCall {
    const find = finder(value, { result: '', error: '', ...callPaths }, 'calls.');
    const [input, error] = [find('args').at(-1), textOf(find('error'))];
    const text = error || textOf(find('result'));
    const call = { id: String(index), tool: textOf(find('tool')) ?? '', input };
    // Calls whose arguments are unknown are not known to be the same.
    const result = input === undefined ? {} : { text, isError: Boolean(error) };
    return text === undefined ? call : { ...call, result };
  }

  let unanswered: TurnCall[] = [];
  return look(response, 'list', paths.list).flatMap((value): Turn | [] => {
    const find = finder(value, turnPaths);
    const [id, role = '', text] = (['id', 'role', 'text'] as const).map((it) => textOf(find(it)));
    const at = timeIn(find('time').at(-1));
    if (/^tool$/i.test(role)) {
      const call = unanswered.shift();
      return call?.input === undefined ? [] : { kind: 'result', callId: call.id, text, at };
    }
    if (id && /^(user|human)$/i.test(role)) return { kind: 'prompt', id, at, text };
    if (!id || !/^(assistant|ai|agent|model|bot)$/i.test(role)) return [];

    const calls = callPaths ? look(value, 'calls.list', callPaths.list).map(callOf) : [];
    unanswered = calls.filter(({ result }) => !result);
    const [message, tokens, cost] = [
      textOf(find('error')),
      sumOf(find('tokens')),
      sumOf(find('cost')),
    ];
    const finish = finishOf(textOf(find('finish')), message);
    const error = message && finish === 'error' ? { message } : undefined;
    const usage = (tokens ?? cost) === undefined ? undefined : { tokens: tokens ?? 0, cost };
    const reasoning = textOf(find('reasoning'));
    return { kind: 'reply', id, at, text, reasoning, calls, finish, error, usage };
  });
}

/** One session's turns, from reading to reading. A path that has never matched may be wrong, and so proves nothing. */
export class Transcript {
  readonly reader = new TurnReader();
  private hasText = false;
  private hasFinish = false;

  read(turns: Turn[], localTime: LocalTime) {
    const replies = turns.filter((turn) => turn.kind === 'reply');
    this.hasText ||= turns.some((turn) => 'text' in turn && turn.text);
    this.hasFinish ||= replies.some(({ finish }) => finish);
    this.reader.read(
      turns.map((turn) => ({
        ...turn,
        at: localTime(turn.at),
        ...(turn.kind === 'reply' && { text: this.textOf(turn) }),
      })),
    );
  }

  private textOf({ text, finish, calls }: Reply) {
    // It has made calls that can't be seen.
    const isPart = finish === 'calls' && calls?.length === 0;
    return this.hasText && !isPart ? (text ?? '') : undefined;
  }

  atRest() {
    const facts = this.reader.atRest();
    return this.hasFinish ? facts : { ...facts, earlyEnd: undefined };
  }
}
