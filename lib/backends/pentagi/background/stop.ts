import type { Outcome } from '@/lib/model/action';
import { hasStatus, ServerError } from '@/lib/model/failure';
import { msg } from '@/lib/model/message';
import { delay, second } from '@/lib/model/time';
import { hasStopped, type Plan, type PlanContext } from '@/lib/watch/actions/plan';
import { assistantIdOf, automationId, detailsOf } from '../details';
import type { Client } from './client';
import { explainUnloaded } from './errors';
import { browserStopMs } from './limits';
import { longestSetUpMs } from './set-up';

/** The server itself waits up to 60 s for a run to end. */
const requestMs = 65 * second;
/** No version gives up on a run sooner than after 5 s. */
const shortestTimeoutMs = 4 * second;
/** The server sent the cancel, and gave up waiting for the run. The cancel stands. */
const stopTimeout = 'stop timeout';

const stopAssistant = {
  query: `mutation($flowId: ID!, $assistantId: ID!) {
    stopAssistant(flowId: $flowId, assistantId: $assistantId) { id }
  }`,
  privilege: 'assistants.edit',
};

function explain(error: unknown, tookMs: number, isSettingUp: boolean) {
  if (hasStatus(error, 504)) return new ServerError({ cause: 'no-answer' });
  // REST hides the reason behind a bare 500.
  const isTimeout =
    (hasStatus(error, 500) && tookMs > shortestTimeoutMs) ||
    (error instanceof ServerError && error.body.includes(stopTimeout));
  return isTimeout
    ? new ServerError({ cause: 'no-answer', detail: stopTimeout })
    : explainUnloaded(error, msg(isSettingUp ? 'pentagi_set_up_goes_on' : 'pentagi_unloaded'));
}

const mayLeaveCommand = ({ actor, session }: PlanContext) =>
  actor.calls[0]?.tool === 'terminal' || !detailsOf(session).listsCalls;

function whatRemains(context: PlanContext) {
  const { actor, session } = context;
  const others = session.actors.filter(({ id, phase }) => id !== actor.id && phase === 'running');
  return [
    others.some(({ id }) => id === automationId) && msg('pentagi_automation_goes_on'),
    others.some(({ id }) => id !== automationId) && msg('pentagi_assistants_go_on'),
    mayLeaveCommand(context) && msg('pentagi_command_goes_on'),
  ].filter((remark) => remark !== false);
}

/** Cancels the actor's run, which is all that PentAGI allows. Finishing a flow can do no more. */
export function stopPlan(
  context: PlanContext,
  client: Client,
  settingUpId: () => number | undefined,
): Plan {
  const { request, stepRecord } = context;
  const flowId = request.sessionId;
  const assistantId = assistantIdOf(request.actorId);
  const hasTimedOut = () => stepRecord('stop')?.failure?.detail === stopTimeout;

  async function send(signal: AbortSignal) {
    const sentAt = Date.now();
    try {
      await (assistantId
        ? client.mutate(stopAssistant, { flowId, assistantId }, signal)
        : client.stopFlow(flowId, signal));
      return 'accepted';
    } catch (error) {
      throw explain(error, Date.now() - sentAt, detailsOf(context.session).status === 'created');
    }
  }

  function whyItRuns() {
    const { result, failure } = stepRecord('stop') ?? {};
    if (failure && failure.cause !== 'no-answer') return undefined;
    const blockerId = settingUpId();
    if (blockerId === Number(flowId)) return msg('pentagi_set_up_goes_on');
    if (result) return msg(assistantId ? 'pentagi_status_dropped' : 'pentagi_planning_goes_on');
    if (hasTimedOut()) return msg('pentagi_only_restart');
    // With no response at all, it is still waiting for a lock of the server's.
    return blockerId ? msg('pentagi_behind_set_up', blockerId) : msg('pentagi_behind_lock');
  }

  function remarks(outcome: Outcome) {
    if (outcome === 'settled') return whatRemains(context);
    const cause = outcome === 'still-running' && whyItRuns();
    return cause ? [cause] : [];
  }

  const blockerId = settingUpId();
  const label = msg(assistantId ? 'pentagi_step_stop_assistant' : 'pentagi_step_stop_flow');
  return {
    steps: [
      {
        id: 'stop',
        label: blockerId ? msg('pentagi_step_stop_queued', blockerId) : label,
        deadlineMs: requestMs,
        verifyMs: 2 * second,
        run: send,
      },
      {
        id: 'outwait',
        label: msg('pentagi_step_outwait', browserStopMs / second),
        deadlineMs: browserStopMs + second,
        verifyMs: 0,
        repeatable: true,
        applies: hasTimedOut,
        run: (signal) =>
          delay((stepRecord('stop')?.startedAt ?? 0) + browserStopMs - Date.now(), signal),
      },
    ],
    reached: hasStopped(request),
    remarks,
  };
}

const finishFlow = {
  query: 'mutation($flowId: ID!) { finishFlow(flowId: $flowId) }',
  privilege: 'flows.edit',
};

/** Removes the container, and so its processes. The view has had that confirmed. */
export function finishPlan({ session, stepRecord }: PlanContext, client: Client): Plan {
  // It would wait for a run that hangs, and before v2.2 hold up every user's changes meanwhile.
  if (!stepRecord('finish') && session.actors.some(({ phase }) => phase === 'running')) {
    return { steps: [], reached: () => false, remarks: () => [msg('pentagi_has_started')] };
  }
  return {
    steps: [
      {
        id: 'finish',
        label: msg('pentagi_step_finish'),
        // Hanging up on it would leave a dead worker under a live status.
        deadlineMs: longestSetUpMs,
        verifyMs: 3 * second,
        run: async (signal) =>
          void (await client.mutate(finishFlow, { flowId: session.id }, signal)),
      },
    ],
    reached: (now) => detailsOf(now).status === 'finished',
    done: msg('pentagi_done_finish'),
  };
}
