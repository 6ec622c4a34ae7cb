import { family } from '../../session/snapshot';
import { hasSkipped, type Plan, type Step } from '../../stop/plan';
import { text } from '../../text';
import { delay, second } from '../../time';
import { companionStep, findChannel, type Scene } from './steps';
import { stopPlan } from './stop-plan';

/** A little over the companion's grace. */
const skipTakesMs = 400;

function skipPlan(scene: Scene): Plan {
  const { order, actor, client, runs } = scene;
  const owner = family(actor).find(({ calls }) => calls.some(({ id }) => id === order.callId));
  const child = owner?.calls.find(({ id }) => id === order.callId)?.child;
  const ownerId = owner?.id ?? order.sessionId;
  const words = ['skip', order.callId ?? '', ownerId];
  const steps: Step[] = [
    {
      id: 'abort-subagent',
      label: text('pi_step_abort_subagent'),
      deadlineMs: 2 * second,
      verifyMs: second,
      applies: () => child !== undefined,
      run: async (signal) => child && client.abortSubagent(child.id, signal),
    },
    companionStep(scene, { id: 'skip', label: text('pi_step_skip') }, words, (signal) =>
      findChannel(scene, signal),
    ),
  ];
  // Only its stream shows that one call of a batch has ended.
  const thenLook = (step: Step): Step => ({
    ...step,
    async run(signal) {
      await step.run(signal);
      if (!runs.isStreamed(ownerId)) await delay(skipTakesMs).then(() => runs.lookAt(ownerId));
    },
  });

  return {
    steps: steps.map(thenLook),
    reached: hasSkipped(order),
    remarks(outcome) {
      if (outcome === 'still-running') return [text('pi_cannot_skip')];
      return outcome === 'settled' && !child ? [text('remark_process')] : [];
    },
  };
}

const repairPlan = (scene: Scene): Plan => ({
  steps: [
    companionStep(scene, { id: 'repair', label: text('pi_step_repair') }, ['repair'], (signal) =>
      scene.companion.inSession(scene.order.sessionId, signal),
    ),
  ],
  reached: ({ actors: [actor] }) => actor.phase !== 'interrupted',
  done: text('outcome_repaired'),
  remarks: (outcome) => (outcome === 'still-running' ? [text('pi_no_repair')] : []),
});

export function planFor(scene: Scene) {
  const { action } = scene.order;
  if (action === 'stop') return stopPlan(scene);
  if (action === 'skip') return skipPlan(scene);
  if (action === 'repair') return repairPlan(scene);
  throw new Error(`pi-web has no action "${action}"`);
}
