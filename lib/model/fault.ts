import type { Diagnosis } from './diagnose';
import { digest } from './digest';
import { type Message, msg } from './message';
import { commandOf, line } from './sanitize';
import type { EarlyEnd } from './snapshot';

/** What went wrong with a run, as far as the model and the user must be told. */
export interface Fault {
  kind: EarlyEnd['kind'] | 'hang' | 'stall' | 'call-loop' | 'text-loop';
  /** The same when the fault comes back. */
  key: string;
  /** The call, or the calls, in one line. */
  subject?: string;
}

/** Undefined for a run that gives no reason to worry. */
export function faultOf(diagnosis: Diagnosis): Fault | undefined {
  const { state, reason, loop, call, earlyEnd, doubt } = diagnosis;
  if (earlyEnd) return { kind: earlyEnd.kind, key: earlyEnd.kind };
  if (!reason || reason === 'computing' || (state !== 'slow' && state !== 'stuck'))
    return undefined;
  if (loop?.kind === 'text') return { kind: 'text-loop', key: 'text-loop' };
  if (loop) {
    const subject = line(loop.sample.replaceAll('\n', '; '), 200);
    return { kind: 'call-loop', key: loop.id, subject };
  }
  // The model must not be told to get round a call that may have been waiting for consent.
  if (!call || doubt) return { kind: 'stall', key: 'stall' };
  const command = commandOf(call);
  const subject = line(command ? `${call.tool}: ${command}` : call.tool, 200);
  return { kind: 'hang', key: digest(subject), subject };
}

const prompts = {
  hang: 'prompt_hang',
  stall: 'prompt_go_on',
  'call-loop': 'prompt_call_loop',
  'text-loop': 'prompt_text_loop',
  empty: 'prompt_empty',
  'call-as-text': 'prompt_call_as_text',
  'cut-off': 'prompt_cut_off',
  refused: 'prompt_go_on',
  restart: 'prompt_restart',
  looped: 'prompt_looped',
  unknown: 'prompt_go_on',
} satisfies Record<Fault['kind'], MessageKey>;

/** For after a restart of the browser: a fault's subject is kept off the disk. */
const promptsWithoutSubject: Partial<Record<Fault['kind'], MessageKey>> = {
  hang: 'prompt_hang_unnamed',
  'call-loop': 'prompt_looped',
};

/** What Continue sends, unless the user edits it. */
export const promptAfter = ({ kind, subject }: Fault): Message =>
  subject ? msg(prompts[kind], subject) : msg(promptsWithoutSubject[kind] ?? prompts[kind]);
