import { hasStopped, type Plan } from '@/lib/background/actions/plan';
import type { HttpClient } from '@/lib/background/http/http-client';
import type { ActionRequest } from '@/lib/model/action';
import { failureOf, hasCause } from '@/lib/model/failure';
import { msg } from '@/lib/model/message';
import type { Session } from '@/lib/model/snapshot';
import { second } from '@/lib/model/time';
import type { Values } from '@/lib/profiles/fill';
import type { Profile } from '@/lib/profiles/schema';
import { fillRequest, send } from './status';

const deadlineMs = 5 * second;

/** Many servers answer a command with plain text, and only the status says whether it worked. */
function forgivePlainText(error: unknown) {
  if (!hasCause(error, 'not-understood') || failureOf(error).status !== undefined) throw error;
}

export function planFor(
  { stop }: Profile,
  http: HttpClient,
  request: ActionRequest,
  { actors: [actor], details: values = {} }: Session<Values>,
): Plan {
  return {
    steps: stop.map((request, index) => ({
      id: `stop[${index}]`,
      label: msg('profile_step', index + 1, stop.length),
      deadlineMs,
      verifyMs: request.waitS * second,
      async run(signal) {
        await send(http, fillRequest(request, values), signal).catch(forgivePlainText);
      },
    })),
    reached: hasStopped(request),
    remarks(outcome) {
      if (outcome === 'still-running') return [msg('profile_still_running')];
      return outcome === 'settled' && actor.calls.length > 0 ? [msg('remark_process')] : [];
    },
  };
}
