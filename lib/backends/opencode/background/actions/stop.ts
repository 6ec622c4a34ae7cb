import { lingeringRemarks } from '@/lib/backends/kit/opencode/calls';
import { msg } from '@/lib/model/message';
import { withSubagents } from '@/lib/model/snapshot';
import { endBackgroundPlan } from '@/lib/watch/actions/end-background';
import { hasStopped, type Plan, type PlanContext } from '@/lib/watch/actions/plan';
import type { Tracker } from '../watch/tracker';
import { abort, abortStep, clearStep, leftRequestRemarks } from './steps';

export function stopPlan(context: PlanContext, session: Tracker): Plan {
  const { request, actor } = context;
  const { cache } = session;
  const wasQueued = session.transcript.hasQueuedPrompt;
  return {
    steps: [
      abortStep(session, msg('opencode_step_abort')),
      { ...clearStep(context, session), always: true },
    ],
    // A session counts as running until the calls of its run are closed too.
    reached: (snapshot) =>
      hasStopped(request)(snapshot) &&
      !withSubagents(actor).some(({ id }) => cache.sessions.get(id)?.isRunning),
    leftovers: () =>
      cache.busy
        .filter((other) => other.lineage().includes(session.id, 1))
        .map(({ id, title }) => ({ kind: 'subagent', id, name: title })),
    remarks(outcome) {
      if (outcome === 'still-running' || outcome === 'unconfirmed') {
        return [msg('opencode_restart')];
      }
      if (outcome !== 'settled') return [];
      return [
        ...lingeringRemarks(actor),
        ...(wasQueued ? [msg('opencode_queued')] : []),
        ...(session.info?.parentID ? [msg('opencode_parent_goes_on')] : []),
        ...(session.orphans().length > 0 ? [msg('opencode_call_left')] : []),
        ...leftRequestRemarks(session),
      ];
    },
  };
}

export function endPlan(context: PlanContext, session: Tracker): Plan {
  const targets = (context.request.targets ?? []).map((id) => session.cache.sessions.of(id));
  return endBackgroundPlan(context, {
    async end(signal) {
      for (const target of targets) await abort(target, signal);
    },
    haveEnded: () => targets.every(({ status }) => !status),
    stopParent: (signal) => abort(session, signal),
  });
}
