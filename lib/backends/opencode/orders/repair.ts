import type { Plan, Step } from '../../../stop/plan';
import { text } from '../../../text';
import { second } from '../../../time';
import type { Scene } from './scene';
import { clearStep, deadlineMs } from './steps';

/** Stored in the transcript, where the model reads it. */
const interruption = 'Tool execution was interrupted: the server stopped before the call returned.';

export function clearPlan(scene: Scene): Plan {
  const id = scene.order.sessionId;
  return {
    steps: [{ ...clearStep(scene, id), verifyMs: second }],
    reached: () => scene.runs.leftRequests(id).length === 0,
    done: text('outcome_repaired'),
  };
}

export function repairPlan(scene: Scene): Plan {
  const id = scene.order.sessionId;
  const clear = clearPlan(scene);
  const close: Step = {
    id: 'close',
    label: text('opencode_step_close'),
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
