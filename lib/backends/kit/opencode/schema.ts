import * as v from 'valibot';
import type { Finish, Reply } from '@/lib/model/turns/turn';
import { detail } from '@/lib/watch/http/response';

/** A page that is set to accept permissions by itself does so within this time, even when hidden. */
export const autoAcceptMs = 2000;

/** How much of a transcript is read. Queued prompts and notices come after the message that runs. */
export const tailLength = 12;

/** Keys are checked, or an error's body would read as a list without the session, and so as idle. */
export const bySession = <Value extends v.GenericSchema>(value: Value) =>
  v.record(v.pipe(v.string(), v.startsWith('ses')), value);

/** A tool may put anything here. */
export const Fields = v.record(v.string(), v.unknown());
export type Fields = v.InferOutput<typeof Fields>;

/** In all. What was read from a cache counts too, as it does in the app's own figure. */
const Tokens = v.pipe(
  v.object({
    input: v.number(),
    output: v.number(),
    reasoning: v.fallback(v.number(), 0),
    cache: v.fallback(v.object({ read: v.number(), write: v.number() }), { read: 0, write: 0 }),
  }),
  v.transform(
    ({ input, output, reasoning, cache }) => input + output + reasoning + cache.read + cache.write,
  ),
);

export const usageFields = { tokens: detail(Tokens), cost: detail(v.number()) };

export const usageOf = ({ tokens, cost }: { tokens?: number; cost?: number }) =>
  (tokens ?? cost) === undefined ? undefined : { tokens: tokens ?? 0, cost };

/** Only its end tells how a run ended. Text that can't be read is not empty. */
export const TextEnd = v.fallback(
  v.pipe(
    v.string(),
    v.transform((text) => (text.length > 8000 ? [...text.slice(-8000)].join('') : text)),
  ),
  '…',
);

export function wordsOf(
  parts: { type: string; text?: string }[],
): Pick<Reply, 'text' | 'reasoning'> {
  const join = (type: string) => parts.map((it) => (it.type === type ? it.text : '')).join('');
  return { text: join('text'), reasoning: join('reasoning') };
}

const finishes = new Map<string | undefined, Finish>([
  ['stop', 'stop'],
  ['tool-calls', 'calls'],
  ['length', 'length'],
]);

export const finishOf = (reason: string | undefined) => finishes.get(reason) ?? 'other';
