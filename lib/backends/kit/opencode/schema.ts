import * as v from 'valibot';

/** A page that is set to accept permissions by itself does so within this time, even when hidden. */
export const autoAcceptMs = 2000;

/** Keys are checked, or an error's body would read as a list without the session, and so as idle. */
export const bySession = <Value extends v.GenericSchema>(value: Value) =>
  v.record(v.pipe(v.string(), v.startsWith('ses')), value);

/** In all. What was read from a cache counts too, as it does in the app's own figure. */
export const Tokens = v.pipe(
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

/** Only its end tells how a run ended. */
export const TextEnd = v.pipe(
  v.string(),
  v.transform((text) => (text.length > 8000 ? [...text.slice(-8000)].join('') : text)),
);
