import { type ProviderError, refusalOf } from './refusal';
import type { EarlyEnd } from './snapshot';
import { hour } from './time';

// Tells a run that died from one that is done, by its last replies.

/** An older end is no news, so nothing need be read for it. */
export const earlyEndLifeMs = 12 * hour;

export interface Reply {
  /** Without its reasoning. */
  text: string;
  tools: string[];
}

export interface LastReply extends Reply {
  /** The provider's. A user's stop is none. */
  error?: ProviderError;
  wasCutOff?: boolean;
  reasoning?: string;
  /** It lacks the finish reason and the usage that the reply before had, as a dropped stream does. */
  wasDropped?: boolean;
}

type Verdict = Omit<EarlyEnd, 'id' | 'at'>;

const markupEnd =
  /(<\/(\w+:)?(tool_calls?|tool_use|function(_calls?)?|invoke|parameter)>|<\/?[|｜][^<>]*(call|invoke)[^<>]*>)$/i;
const callStart = /^\s*(\[TOOL_CALLS\]|<\|python_tag\|>|<tool_call>|<function=).*[}\]>]$/;
const jsonCall =
  /(^|\n)\s*\[?\{\s*"(name|tool)"\s*:\s*"[\w.-]+",\s*"(arguments|parameters)"\s*:.*\}\]?$/s;

/** One that explains a call puts it in a code block, or goes on after it. */
function endsInCall(text: string) {
  const afterCode = text.split('```').at(-1)?.trimEnd().slice(-8000) ?? '';
  const lastLine = afterCode.slice(afterCode.lastIndexOf('\n') + 1);
  return markupEnd.test(lastLine) || callStart.test(lastLine) || jsonCall.test(afterCode);
}

/** "Now let me run the tests:", and then nothing. Without the colon, healthy answers end so too. */
const announcesStep =
  /(\b(let me(?! know)|let's|I'll|I will|now)\b|让我|我来|现在|接下来)[^\n]*[:：]$/i;

/** A model may give its whole answer along with a last call, and have nothing to add. */
const hasAnswered = ({ text, tools }: Reply) =>
  text.length >= 300 || (text.trim() !== '' && tools.every((tool) => /todo|tracker/i.test(tool)));

/** Some apps pass on the provider's whole JSON response. */
const wordsOf = (message: string) =>
  /"message":\s*"((?:[^"\\]|\\.)+)"/.exec(message)?.[1]?.replaceAll('\\"', '"') ?? message;

/** Undefined if the run ended as a healthy one does. `before` is the same run's reply before. */
export function judgeLastReply(last: LastReply, before?: Reply): Verdict | undefined {
  const { error, text, tools } = last;
  if (error) return { kind: 'refused', message: wordsOf(error.message), refusal: refusalOf(error) };
  if (last.wasCutOff) return { kind: 'cut-off' };
  if (tools.length > 0) return undefined;
  const answer = text.trim();
  if (endsInCall(answer || (last.reasoning ?? ''))) return { kind: 'call-as-text' };
  if (answer === '') return before && hasAnswered(before) ? undefined : { kind: 'empty' };
  return last.wasDropped || announcesStep.test(answer.slice(-300))
    ? { kind: 'unfinished' }
    : undefined;
}
