import { lingeringRemarks } from '@/lib/backends/kit/opencode/calls';
import type { Leftover } from '@/lib/model/action';
import { msg } from '@/lib/model/message';
import { withSubagents } from '@/lib/model/snapshot';
import { hasStopped, type Plan, type PlanContext } from '@/lib/watch/actions/plan';
import type { Cache } from '../watch/cache';
import { backgroundWork, toLeftover } from './background';
import { inboxRemarks, inboxStep } from './inbox';
import { hasLeft, interruptStep } from './steps';

export function stopPlan(context: PlanContext, cache: Cache, isEditing: () => boolean): Plan {
  const { request, actor } = context;
  const id = request.actorId;
  const { client } = cache;
  // With the actor gone, the context has another in its place.
  const members = actor.id === id ? withSubagents(actor).map((member) => member.id) : [id];
  const interrupt = interruptStep(client, id, msg('opencode2_step_interrupt'));
  let background: Leftover[] = [];
  return {
    steps:
      id === request.sessionId ? [interrupt, inboxStep(context, client, isEditing)] : [interrupt],
    reached: (session) => hasStopped(request)(session) && hasLeft(cache, members),

    // Background work was meant to outlive the run, as a dev server is. It is named and left alone.
    async finish() {
      if (!hasLeft(cache, members) || !context.stepRecord(interrupt.id)) return;
      background = (await backgroundWork(cache, id)).map(toLeftover);
    },
    leftovers: () => background,

    remarks(outcome, steps) {
      const prompts = inboxRemarks(steps);
      if (outcome === 'still-running' || outcome === 'unconfirmed') {
        const unchecked = steps.length > 0 && prompts.length === 0;
        return [
          ...(unchecked ? [msg('opencode2_prompts_maybe_left')] : prompts),
          msg('opencode_restart'),
        ];
      }
      if (outcome !== 'settled') return prompts;
      return [
        ...lingeringRemarks(actor),
        ...(background.length > 0 ? [msg('opencode2_background_wakes')] : []),
        ...(cache.sessions.get(id)?.info?.parentID ? [msg('opencode_parent_goes_on')] : []),
        ...prompts,
      ];
    },
  };
}
