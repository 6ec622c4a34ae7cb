import { msg } from '@/lib/model/message';
import { type Actor, withSubagents } from '@/lib/model/snapshot';
import { endBackgroundPlan } from '@/lib/watch/actions/end-background';
import { hasStopped, type Plan, type PlanContext } from '@/lib/watch/actions/plan';
import { hasQueuedPrompt } from '../snapshot/transcript';
import { abortStep, clearStep, leftRequestRemarks, type PlanDeps } from './steps';

/** OpenCode ends these itself. Any other tool is abandoned, and may carry on. */
const endedByAbort = ['bash', 'task', 'question'];

/** What may outlive the abort of an actor's calls. */
export function lingeringRemarks(actor: Actor) {
  const tools = withSubagents(actor).flatMap(({ calls }) => calls.map(({ tool }) => tool));
  if (tools.some((tool) => !endedByAbort.includes(tool))) return [msg('remark_process')];
  return tools.includes('bash') ? [msg('opencode_detached')] : [];
}

export function stopPlan(context: PlanContext, deps: PlanDeps): Plan {
  const { request, actor } = context;
  const { runs } = deps;
  const id = request.sessionId;
  const members = withSubagents(actor);
  const wasQueued = hasQueuedPrompt(runs.tail(id), actor.runId);
  return {
    steps: [
      abortStep(deps, id, msg('opencode_step_abort')),
      { ...clearStep(context, deps, id), always: true },
    ],
    // A session counts as running until the calls of its run are closed too.
    reached: (session) =>
      hasStopped(request)(session) && members.every(({ id }) => !runs.isRunning(id)),
    leftovers: () =>
      [...runs.cache.statuses.keys()]
        .filter((other) => runs.cache.lineage(other).includes(id, 1))
        .map((id) => ({ kind: 'subagent', id, name: runs.cache.sessions.get(id)?.title ?? id })),
    remarks(outcome) {
      if (outcome === 'still-running' || outcome === 'unconfirmed') {
        return [msg('opencode_restart')];
      }
      if (outcome !== 'settled') return [];
      return [
        ...lingeringRemarks(actor),
        ...(wasQueued ? [msg('opencode_queued')] : []),
        ...(runs.cache.sessions.get(id)?.parentID ? [msg('opencode_parent_goes_on')] : []),
        ...(runs.orphans(id).length > 0 ? [msg('opencode_call_left')] : []),
        ...leftRequestRemarks(runs, id),
      ];
    },
  };
}

export function endPlan(context: PlanContext, { client, runs: { cache } }: PlanDeps): Plan {
  const { sessionId, targets = [] } = context.request;
  const abort = (id: string, signal: AbortSignal) =>
    client.abort(cache.sessions.get(id)?.directory, id, signal);
  return endBackgroundPlan(context, {
    async end(signal) {
      for (const id of targets) await abort(id, signal);
    },
    haveEnded: () => targets.every((id) => !cache.statuses.has(id)),
    stopParent: async (signal) => void (await abort(sessionId, signal)),
  });
}
