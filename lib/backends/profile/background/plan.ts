import * as v from 'valibot';
import { failureOf, hasCause, ServerError } from '@/lib/model/failure';
import { msg } from '@/lib/model/message';
import { second } from '@/lib/model/time';
import { explain } from '@/lib/profiles/errors';
import type { Values } from '@/lib/profiles/fill';
import type { Profile } from '@/lib/profiles/schema';
import { hasStopped, type Plan, type PlanContext } from '@/lib/watch/actions/plan';
import type { HttpClient } from '@/lib/watch/http/http-client';
import { fillRequest } from './status';

const deadlineMs = 5 * second;

/** Many servers respond to a command with plain text, and only the status says whether it worked. */
function ignorePlainText(error: unknown, field: string) {
  if (!hasCause(error, 'not-understood')) throw error;
  if (failureOf(error).status !== undefined) throw new ServerError(explain(error, field));
}

export function stopPlan(
  { request, session, actor }: PlanContext,
  { stop }: Profile,
  http: HttpClient,
): Plan {
  const values = session.details as Values;
  return {
    steps: stop.map((template, index) => ({
      id: `stop[${index}]`,
      label: msg('profile_step', index + 1, stop.length),
      deadlineMs,
      verifyMs: template.waitS * second,
      async run(signal) {
        const { path, ...options } = fillRequest(template, values);
        // Even a GET acts here, so it must never be tried on both routes.
        await http
          .request(path, v.unknown(), { ...options, isSafe: false, signal })
          .catch((error) => ignorePlainText(error, `stop[${index}]`));
      },
    })),
    reached: hasStopped(request),
    remarks(outcome) {
      if (outcome === 'still-running') return [msg('profile_still_running')];
      return outcome === 'settled' && actor.calls.length > 0 ? [msg('remark_process')] : [];
    },
  };
}
