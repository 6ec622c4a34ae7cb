import { lastSentenceOf } from './last-words';
import { clip, type Message } from './message';
import type { Actor, Call, Form, Loop, Session } from './snapshot';

export const line = (value: string, length: number) =>
  clip(value, length).replace(/\s+/g, ' ').trim();

const words = <Words extends Message | string | undefined>(value: Words, length: number) =>
  typeof value === 'string' ? clip(value, length) : value;

const outputLines = 6;
// biome-ignore lint/suspicious/noControlCharactersInRegex: a terminal's colours begin with one
const terminalCodes = /\u001b\[[\d;?]*[a-z]/gi;

/** As a terminal would show them: a carriage return overwrites its line. */
const lastLines = (output: string) =>
  output
    .slice(-4000)
    .replace(terminalCodes, '')
    .split('\n')
    .map((text) => text.trimEnd().split('\r').at(-1) ?? '')
    .filter(Boolean)
    .slice(-outputLines)
    .map((text) => clip(text, 200))
    .join('\n');

const banner =
  /\b(listening|serving|running|ready|started|available|local)\b.{0,60}?(https?:\/\/(localhost|[\d.]+|\[[\da-f:]*\]):\d+\/?|(localhost|[\d.]{7,}):\d{2,5}|\bport \d{2,5})/i;

/** Where a command's output says that a server listens. */
export const addressIn = (output: string) =>
  banner.exec(output.slice(0, 30_000).replace(terminalCodes, ''))?.[2];

const sanitizeCall = (call: Call): Call => ({
  ...call,
  tool: line(call.tool, 60),
  args: clip(call.args, 2000),
  summary: call.summary && line(call.summary, 200),
  output: call.output && lastLines(call.output),
  address: call.output && addressIn(call.output),
  vitals: call.vitals && { ...call.vitals, name: line(call.vitals.name, 40) },
  child: call.child && sanitizeActor(call.child),
});

const sanitizeLoop = (loop: Loop): Loop => ({
  ...loop,
  sample: clip(loop.sample, 500),
  failed: loop.failed && { ...loop.failed, tool: line(loop.failed.tool, 60) },
});

/** What is answered must be shown whole, so one that is too long is left to the app. */
const fitsInView = ({ text, options = [] }: Form) =>
  text.length <= 4000 && options.length <= 6 && options.every(({ length }) => length <= 200);

const sanitizeActor = (actor: Actor): Actor => ({
  ...actor,
  name: words(actor.name, 80),
  calls: actor.calls.map(sanitizeCall),
  loop: actor.loop && sanitizeLoop(actor.loop),
  earlyEnd: actor.earlyEnd && {
    ...actor.earlyEnd,
    message: actor.earlyEnd.message && line(actor.earlyEnd.message, 300),
  },
  lastWords: actor.lastWords && lastSentenceOf(actor.lastWords),
  wait: actor.wait && {
    ...actor.wait,
    retryAfter: actor.wait.retryAfter && line(actor.wait.retryAfter, 200),
  },
  question: actor.question && {
    ...actor.question,
    text: words(actor.question.text, 500),
    form: actor.question.form && fitsInView(actor.question.form) ? actor.question.form : undefined,
  },
});

/** Clips all that a server or a model wrote, once, before any view sees it. */
export function sanitize({ actors: [first, ...others], ...session }: Session): Session {
  return {
    ...session,
    title: line(session.title, 120),
    project: line(session.project?.split(/[\\/]/).findLast(Boolean) ?? '', 40) || undefined,
    actors: [sanitizeActor(first), ...others.map(sanitizeActor)],
  };
}

/** A call's arguments as `name: value` lines, which read better than JSON. */
export function describeArgs(args: unknown) {
  if (typeof args !== 'object' || args === null) return String(args ?? '');
  const show = (value: unknown) => (typeof value === 'string' ? value : JSON.stringify(value));
  return Object.entries(args)
    .slice(0, 20)
    .map(([name, value]) => `${name}: ${clip(show(value) ?? '', 1000)}`)
    .join('\n');
}

/** What a call runs, in one line. Most tools that run something have an argument by such a name. */
export const commandOf = ({ summary, args }: Pick<Call, 'summary' | 'args'>) =>
  summary ?? args.match(/^(?:command|cmd|code|input): (.{1,200})/m)?.[1];
