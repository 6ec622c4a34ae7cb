// Makes every tool end when it is told to.

import timers from 'node:timers/promises';
import type { Call } from './call.ts';
import { describeEndings } from './ending.ts';
import { type Result, textOf } from './pi-web.ts';
import { currentCall } from './spawns.ts';

/** How long a tool gets to end by itself; and to hand over its output once its process is told to. */
const graceMs = 25;
export const outputGraceMs = 150;
/**
 * context-mode's helper writes its statistics just after it answers. If its result hook meets that
 * lock, it blocks the whole server for 100 ms.
 */
const statisticsMs = 15;

export const words = {
  stop: 'Stopped by the user. The call was ended before it had finished.',
  skip: 'The user skipped this call because it was taking too long. Carry on without it.',
  lost: 'Stopped by the user. This call had ended or not yet begun, and no result was kept.',
  interrupted: 'The server was restarted during this call, so its outcome is not known.',
};

/** What the model is told of a call that the user ended. */
export function endedText(call: Call, output = textOf(call.partial?.content)) {
  return [
    words[call.endedBy ?? 'stop'],
    ...describeEndings(call.endings),
    ...(output.trim() ? [`Its output so far:\n${output}`] : []),
  ].join('\n\n');
}

/** `end` deals with the call's processes, and says whether it had any. */
export async function runGuarded(
  call: Call,
  signal: AbortSignal,
  end: () => boolean,
  execute: (signal: AbortSignal) => Promise<unknown>,
) {
  const { promise: abandoned, reject } = Promise.withResolvers<never>();
  const own = new AbortController();
  function onAbort() {
    call.endedBy ??= 'stop';
    // First, as the tool's own handler may end a parent, and so cut the trail to its children.
    const hadProcesses = end();
    own.abort();
    setTimeout(reject, hadProcesses ? outputGraceMs : graceMs);
  }
  signal.addEventListener('abort', onAbort);

  let output: string | undefined;
  try {
    const result = await Promise.race([abandoned, currentCall.run(call, execute, own.signal)]);
    // A tool whose process was ended may well report success.
    if (!call.endings.some(({ hasSignalled }) => hasSignalled)) return result;
    output = textOf((result as Result | undefined)?.content);
    if (call.runsInContextMode) await timers.setTimeout(statisticsMs);
  } catch (error) {
    if (!call.endedBy) throw error;
    if (error instanceof Error) output = error.message;
  } finally {
    signal.removeEventListener('abort', onAbort);
  }
  throw new Error(endedText(call, output));
}
