import { msg } from '@/lib/model/message';
import { second } from '@/lib/model/time';
import { hasStopped, type Plan, type PlanContext } from '@/lib/watch/actions/plan';
import type { Client } from './client';
import type { Tracker, TrackerDeps } from './tracker';

/** A stop's POST waits for the task, perhaps for ever. The reads beside it are what counts. */
const timing = { deadlineMs: 3 * second, verifyMs: 2 * second };

export function stopPlan(
  { request, actor }: PlanContext,
  { client, memory }: TrackerDeps,
  tracker: Tracker,
): Plan {
  const isInCall = actor.calls.length > 0 && !actor.question;
  const stop = {
    id: 'stop',
    label: msg('webui_step_stop'),
    run(signal: AbortSignal) {
      memory.noteStop(actor.runId);
      return client.stop(request.sessionId, signal);
    },
  };
  // With no task listed, another stop would only mark the reply as done, and so hide that it runs.
  const wait = { id: 'wait', label: msg('webui_step_wait'), async run() {} };
  return {
    steps: [{ ...timing, ...(tracker.last?.isUnlisted ? wait : stop) }],
    reached: hasStopped(request),
    remarks(outcome) {
      if (outcome === 'still-running') return [msg('webui_swallowed'), msg('webui_restart_loses')];
      return outcome === 'settled' && isInCall ? [msg('remark_process')] : [];
    },
  };
}

export const repairPlan = ({ request, actor }: PlanContext, client: Client): Plan => ({
  steps: [
    {
      ...timing,
      id: 'close',
      label: msg('webui_step_close'),
      // The same request would stop a run, or reject a question.
      applies: () => actor.phase === 'interrupted',
      run: (signal) => client.stop(request.sessionId, signal),
    },
  ],
  reached: ({ actors: [{ phase }] }) => phase !== 'interrupted',
  done: msg('outcome_repaired'),
});

export const freePagePlan = ({ request, stepRecord }: PlanContext, client: Client): Plan => ({
  steps: [
    {
      ...timing,
      id: 'free',
      label: msg('webui_step_free'),
      run: (signal) =>
        client.announce(request.sessionId, request.runId ?? '', 'chat:tasks:cancel', signal),
    },
  ],
  reached: ({ actors }) => actors[0].phase === 'idle' || stepRecord('free')?.result === true,
  done: msg('webui_freed'),
  remarks: (outcome) => (outcome === 'settled' ? [msg('webui_task_goes_on')] : []),
});
