import type { Diagnosis } from './diagnose';
import { digest } from './digest';
import { isSpin } from './loops/diagnose-loop';
import { type Message, msg } from './message';
import { commandOf, line } from './sanitize';
import type { EarlyEnd, Loop } from './snapshot';

/** What went wrong with a run, as far as the model and the user must be told. */
export interface Fault {
  kind:
    | EarlyEnd['kind']
    | 'hang'
    | 'stall'
    | 'input'
    | 'serving'
    | 'call-loop'
    | 'text-loop'
    | 'failing'
    | 'failing-edit'
    | 'spinning'
    | 'over-budget';
  /** The same when the fault comes back. */
  key: string;
  /** The call, the calls or their error, in one line. */
  subject?: string;
}

/** An end that only broke off a loop has the loop's fault. */
export function faultOfEnd({ kind: own, loop, message = '' }: EarlyEnd): Fault {
  // Each request has its own id, and its own counts.
  if (own === 'refused') return { kind: own, key: digest(message.replace(/[\w-]*\d[\w-]*/g, '')) };
  let kind: Fault['kind'] = own;
  if (own === 'cut-off' && loop) kind = loop === 'text' ? 'text-loop' : 'call-loop';
  if (isSpin(loop)) kind = 'spinning';
  return { kind, key: kind };
}

function faultOfLoop({ kind, id: key, sample, failed }: Loop): Fault {
  if (kind === 'text') return { kind: 'text-loop', key: 'text-loop' };
  if (isSpin(kind)) return { kind: 'spinning', key: 'spinning' };
  const subject = line(sample.replaceAll('\n', '; '), 200);
  if (!failed) return { kind: 'call-loop', key, subject };
  return { kind: failed.file === undefined ? 'failing' : 'failing-edit', key, subject };
}

/** Undefined for a run that gives no reason to worry. */
export function faultOf(diagnosis: Diagnosis): Fault | undefined {
  const { state, reason, loop, call, earlyEnd, doubt } = diagnosis;
  if (earlyEnd) return faultOfEnd(earlyEnd);
  if (!reason || reason === 'computing' || (state !== 'slow' && state !== 'stuck'))
    return undefined;
  if (loop) return faultOfLoop(loop);
  // The model must not be told to get round a call that may have been waiting for consent.
  if (!call || doubt) return { kind: 'stall', key: 'stall' };
  const command = commandOf(call);
  const subject = line(command ? `${call.tool}: ${command}` : call.tool, 200);
  const kind = reason === 'input' || reason === 'serving' ? reason : 'hang';
  return { kind, key: digest(subject), subject };
}

const prompts = {
  hang: 'prompt_hang',
  stall: 'prompt_go_on',
  input: 'prompt_input',
  serving: 'prompt_serving',
  failing: 'prompt_failing',
  'failing-edit': 'prompt_failing_edit',
  spinning: 'prompt_spinning',
  'call-loop': 'prompt_call_loop',
  'text-loop': 'prompt_text_loop',
  empty: 'prompt_empty',
  'call-as-text': 'prompt_call_as_text',
  'cut-off': 'prompt_cut_off',
  unfinished: 'prompt_go_on',
  refused: 'prompt_go_on',
  restart: 'prompt_restart',
  looped: 'prompt_looped',
  unknown: 'prompt_go_on',
  'over-budget': 'prompt_go_on',
} satisfies Record<Fault['kind'], MessageKey>;

/** For after a restart of the browser: a fault's subject is kept off the disk. */
const promptsWithoutSubject: Partial<Record<Fault['kind'], MessageKey>> = {
  hang: 'prompt_hang_unnamed',
  input: 'prompt_hang_unnamed',
  serving: 'prompt_hang_unnamed',
  failing: 'prompt_looped',
  'failing-edit': 'prompt_looped',
  'call-loop': 'prompt_looped',
};

/** What Continue sends, unless the user edits it. */
export const promptAfter = ({ kind, subject }: Fault): Message =>
  subject ? msg(prompts[kind], subject) : msg(promptsWithoutSubject[kind] ?? prompts[kind]);

/** What a skipped call's result tells the model, where more is known than that it took too long. */
export const skipNote = ({ reason, call }: Diagnosis, callId: string | undefined) =>
  (reason === 'input' || reason === 'serving') && call?.id === callId
    ? msg(`prompt_skipped_${reason}`)
    : undefined;
