import { msg } from '@/lib/model/message';
import { second } from '@/lib/model/time';
import type { Plan, PlanContext, Step } from '@/lib/watch/actions/plan';
import type { Tracker } from '../watch/tracker';
import { clearStep, deadlineMs } from './steps';

declare module '@/lib/model/action' {
  interface Actions {
    /** Rejects the requests that nothing waits on. */
    clear: true;
  }
}

/** Stored in the transcript, where the model reads it. */
const interruption = 'Tool execution was interrupted: the server stopped before the call returned.';

export const clearPlan = (context: PlanContext, session: Tracker): Plan => ({
  steps: [{ ...clearStep(context, session), verifyMs: second }],
  reached: () => session.leftRequests.length === 0,
  done: msg('outcome_repaired'),
});

export function repairPlan(context: PlanContext, session: Tracker): Plan {
  const close: Step = {
    id: 'close',
    label: msg('opencode_step_close'),
    deadlineMs: 2 * deadlineMs,
    roundTrips: 2 * session.orphans().length + 1,
    verifyMs: second,
    async run(signal) {
      for (const part of session.orphans()) {
        await session.cache.client.failPart(session.info?.directory, part, interruption, signal);
      }
    },
  };
  return {
    steps: [clearStep(context, session), close],
    reached: () => session.leftRequests.length + session.orphans().length === 0,
    done: msg('outcome_repaired'),
  };
}
