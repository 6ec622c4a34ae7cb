import { hasSkipped, type Plan, type Step } from '@/lib/background/actions/plan';
import { msg } from '@/lib/model/message';
import { withSubagents } from '@/lib/model/snapshot';
import { delay, second } from '@/lib/model/time';
import { companionStep, findChannel, type Scene } from './steps';

/** A little over the companion's grace. */
const skipTakesMs = 400;

export function skipPlan(scene: Scene): Plan {
  const { request, actor, client, runs } = scene;
  const owner = withSubagents(actor).find(({ calls }) =>
    calls.some(({ id }) => id === request.callId),
  );
  const child = owner?.calls.find(({ id }) => id === request.callId)?.child;
  const ownerId = owner?.id ?? request.sessionId;
  const words = ['skip', request.callId ?? '', ownerId];
  const steps: Step[] = [
    {
      id: 'abort-subagent',
      label: msg('pi_step_abort_subagent'),
      deadlineMs: 2 * second,
      verifyMs: second,
      applies: () => child !== undefined,
      async run(signal) {
        if (child) await client.abortSubagent(child.id, signal);
      },
    },
    companionStep(scene, { id: 'skip', label: msg('pi_step_skip') }, words, (signal) =>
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
    reached: hasSkipped(request),
    remarks(outcome) {
      if (outcome === 'still-running') return [msg('pi_cannot_skip')];
      return outcome === 'settled' && !child ? [msg('remark_process')] : [];
    },
  };
}

export const repairPlan = (scene: Scene): Plan => ({
  steps: [
    companionStep(scene, { id: 'repair', label: msg('pi_step_repair') }, ['repair'], (signal) =>
      scene.companion.inSession(scene.request.sessionId, signal),
    ),
  ],
  reached: ({ actors: [actor] }) => actor.phase !== 'interrupted',
  done: msg('outcome_repaired'),
  remarks: (outcome) => (outcome === 'still-running' ? [msg('pi_no_repair')] : []),
});
