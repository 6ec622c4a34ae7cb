import type { Plan, Step } from '@/lib/background/actions/plan';
import { msg } from '@/lib/model/message';
import { second } from '@/lib/model/time';
import type { Scene } from './scene';
import { clearStep, deadlineMs } from './steps';

declare module '@/lib/model/action' {
  interface Actions {
    /** Rejects the requests that nothing waits on. */
    clear: true;
  }
}

/** Stored in the transcript, where the model reads it. */
const interruption = 'Tool execution was interrupted: the server stopped before the call returned.';

export function clearPlan(scene: Scene): Plan {
  const id = scene.request.sessionId;
  return {
    steps: [{ ...clearStep(scene, id), verifyMs: second }],
    reached: () => scene.runs.leftRequests(id).length === 0,
    done: msg('outcome_repaired'),
  };
}

export function repairPlan(scene: Scene): Plan {
  const id = scene.request.sessionId;
  const clear = clearPlan(scene);
  const close: Step = {
    id: 'close',
    label: msg('opencode_step_close'),
    deadlineMs: 2 * deadlineMs,
    verifyMs: second,
    async run(signal) {
      for (const part of scene.runs.orphans(id))
        await scene.client.failPart(part, interruption, signal);
    },
  };
  return {
    ...clear,
    steps: [clearStep(scene, id), close],
    reached: (session) => clear.reached(session) && scene.runs.orphans(id).length === 0,
  };
}
