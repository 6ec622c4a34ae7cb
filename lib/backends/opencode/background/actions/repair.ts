import { msg } from '@/lib/model/message';
import { second } from '@/lib/model/time';
import type { Plan, PlanContext, Step } from '@/lib/watch/actions/plan';
import { clearStep, deadlineMs, type PlanDeps } from './steps';

declare module '@/lib/model/action' {
  interface Actions {
    /** Rejects the requests that nothing waits on. */
    clear: true;
  }
}

/** Stored in the transcript, where the model reads it. */
const interruption = 'Tool execution was interrupted: the server stopped before the call returned.';

export function clearPlan(context: PlanContext, deps: PlanDeps): Plan {
  const id = context.request.sessionId;
  return {
    steps: [{ ...clearStep(context, deps, id), verifyMs: second }],
    reached: () => deps.runs.leftRequests(id).length === 0,
    done: msg('outcome_repaired'),
  };
}

export function repairPlan(context: PlanContext, deps: PlanDeps): Plan {
  const id = context.request.sessionId;
  const clear = clearPlan(context, deps);
  const close: Step = {
    id: 'close',
    label: msg('opencode_step_close'),
    deadlineMs: 2 * deadlineMs,
    roundTrips: 2 * deps.runs.orphans(id).length + 1,
    verifyMs: second,
    async run(signal) {
      const directory = deps.runs.cache.sessions.get(id)?.directory;
      for (const part of deps.runs.orphans(id)) {
        await deps.client.failPart(directory, part, interruption, signal);
      }
    },
  };
  return {
    ...clear,
    steps: [clearStep(context, deps, id), close],
    reached: (session) => clear.reached(session) && deps.runs.orphans(id).length === 0,
  };
}
