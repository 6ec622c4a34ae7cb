import { digest } from '../digest';
import { commandOf, describeArgs, line } from '../sanitize';
import type { Call } from '../snapshot';
import type { Totals } from '../totals';
import type { Result, TurnCall } from '../turns/turn';
import { withoutNumbers, withoutTimes } from './words';

/**
 * How alike two calls must be to count as the same.
 * - `exact`: in request and result.
 * - `close`: but for times in the result, or a counter that is known to change nothing.
 * - `numbered`: but for any number in the request.
 */
export type Likeness = 'exact' | 'close' | 'numbered';

/** The little that is kept of a call. */
export interface FinishedCall {
  label: string;
  request: string;
  /** The request without its numbers. */
  pattern: string;
  prints: Record<Likeness, string>;
  sleeps: boolean;
  steps: boolean;
  /** What the run had used before the reply that made it. */
  spent: Totals;
}

/** A word that waits, where a command or a subcommand stands. */
const sleeping =
  /(^|[;&|(\n]|\b(do|then|time\.|gh \w+|kubectl|docker|podman))\s*(sleep|Start-Sleep|wait|watch)\b|setTimeout\(|--(watch|wait)\b/i;
const waitingTool = /(^|_)(sleep|wait|await|poll)(_|$)|^(bash|task|shell)_?output$/i;

/** Sending a key, a click or a scroll is only acknowledged, whether or not anything moved. */
const stepping =
  /(^|[_-])(click|tap|swipe|scroll|press|key|keys|keypress|keyevent|stdin|next)([_-]|$)/i;
const steppingCommand = /\b(xdotool|ydotool|cliclick|send-keys|input (tap|swipe|keyevent))\b/;

const downloadTarget =
  /\b(?:curl|wget)\b[^\n;|&]{0,500}?(?:\s-\w*[oO]|--output|>)\s*([\w./-]*\d[\w./-]*)/g;
/** A shorter result may only say that the call worked. */
const tellingResult = 300;

export const labelOf = ({ tool, args }: Pick<Call, 'tool' | 'args'>) =>
  line(`${tool}: ${commandOf({ args }) ?? args}`, 120).replace(/:$/, '');

function isStep(tool: string, input: unknown) {
  const { action, command, input: typed }: Record<string, unknown> = Object(input);
  return (
    stepping.test(tool) ||
    stepping.test(String(action)) ||
    steppingCommand.test(`${command} ${typed}`)
  );
}

const isWait = (tool: string, input: unknown) =>
  waitingTool.test(tool) ||
  Object.values(input ?? {}).some((value) => typeof value === 'string' && sleeping.test(value));

/** A model words its description of the same command anew each time. */
function essenceOf(input: unknown) {
  if (!(input instanceof Object && 'command' in input)) return input;
  return { ...input, description: undefined, summary: undefined };
}

/** A download is the same download under whatever name it is saved. */
const withoutTargets = (text: string, request: string) =>
  [...request.matchAll(downloadTarget)].reduce(
    (rest, [, target = '']) => (/\D/.test(target) ? rest.replaceAll(target, '#') : rest),
    text,
  );

export function toFinished(
  { tool, input }: TurnCall,
  { text = '', digest: whole }: Result,
  spent: Totals,
): FinishedCall {
  const request = JSON.stringify([tool, essenceOf(input)]);
  const pattern = withoutNumbers(request);
  const close = text.length >= tellingResult ? pattern : withoutTargets(request, request);
  const outcome = digest(whole ?? withoutTargets(withoutTimes(text), request));
  return {
    label: labelOf({ tool, args: describeArgs(input) }),
    request: digest(request),
    pattern: digest(pattern),
    prints: {
      exact: digest(request) + digest(whole ?? text),
      close: digest(close) + outcome,
      numbered: digest(pattern) + outcome,
    },
    sleeps: isWait(tool, input),
    steps: isStep(tool, input),
    spent,
  };
}
