import { hasStopped, type Plan } from '@/lib/background/actions/plan';
import { msg } from '@/lib/model/message';
import { type Session, withSubagents } from '@/lib/model/snapshot';
import { unansweredPrompts } from '../snapshot/transcript';
import type { Scene } from './scene';
import { abortStep, clearStep, leftRequestRemarks } from './steps';

/** OpenCode ends these itself. Any other tool is abandoned, and may carry on. */
const endedByAbort = ['bash', 'task', 'question'];

export const mayLinger = (calls: { tool: string }[]) =>
  calls.some(({ tool }) => !endedByAbort.includes(tool));

export function stopPlan(scene: Scene, { actors: [actor] }: Session): Plan {
  const id = scene.request.sessionId;
  const members = withSubagents(actor);
  const wasQueued = unansweredPrompts(scene.runs.tail(id)).some(
    ({ info }) => info.id !== actor.runId,
  );
  return {
    steps: [
      abortStep(scene, id, msg('opencode_step_abort')),
      { ...clearStep(scene, id), always: true },
    ],
    // A session counts as running until the calls of its run are closed too.
    reached: (session) =>
      hasStopped(scene.request)(session) && members.every(({ id }) => !scene.runs.isRunning(id)),
    remarks(outcome) {
      if (outcome === 'still-running' || outcome === 'unconfirmed')
        return [msg('opencode_restart')];
      if (outcome !== 'settled') return [];
      const { runs, session } = scene;
      return [
        ...(mayLinger(members.flatMap(({ calls }) => calls)) ? [msg('remark_process')] : []),
        ...(wasQueued ? [msg('opencode_queued')] : []),
        ...(session?.parentID ? [msg('opencode_parent_goes_on')] : []),
        ...(runs.orphans(id).length > 0 ? [msg('opencode_call_left')] : []),
        ...leftRequestRemarks(scene, id),
      ];
    },
  };
}
