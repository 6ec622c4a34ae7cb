import { hasStopped, type Plan } from '@/lib/background/actions/plan';
import type { ActionRequest, Outcome } from '@/lib/model/action';
import { hasCause, hasStatus, ServerError } from '@/lib/model/failure';
import { msg } from '@/lib/model/message';
import { findActor, type Session } from '@/lib/model/snapshot';
import { delay, second } from '@/lib/model/time';
import { assistantIdOf, automationId, detailsOf } from '../details';
import type { Client } from './client';
import { explainUnloaded } from './refusals';

/** The server itself waits up to 60 s for a run to end. */
const requestMs = 65 * second;
/** `browser` ignores a cancel for up to 65 s. */
const lettingGoMs = 75 * second;

const stopAssistant = `mutation($flowId: ID!, $assistantId: ID!) {
  stopAssistant(flowId: $flowId, assistantId: $assistantId) { id }
}`;

/** REST hides the reason behind a bare 500. A timeout doesn't undo the cancel. */
const isTimeout = (error: unknown) =>
  hasCause(error, 'no-answer') ||
  hasStatus(error, 500, 504) ||
  (error instanceof ServerError && error.body.includes('stop timeout'));

function whatRemains({ actorId }: ActionRequest, session: Session) {
  const tool = findActor(session, actorId)?.calls[0]?.tool;
  const others = session.actors.filter(({ id, phase }) => id !== actorId && phase === 'running');
  const mayBeCommand = tool === 'terminal' || !detailsOf(session).listsCalls;
  return [
    others.some(({ id }) => id === automationId) && msg('pentagi_automation_goes_on'),
    others.some(({ id }) => id !== automationId) && msg('pentagi_assistants_go_on'),
    mayBeCommand && msg('pentagi_command_goes_on'),
  ].filter((remark) => remark !== false);
}

/** Cancels the owner's run, which is all that PentAGI allows. Finishing a flow can do no more. */
export function stopPlan(client: Client, request: ActionRequest, session: Session): Plan {
  const flowId = session.id;
  const assistantId = assistantIdOf(request.actorId);
  const giveUpAt = Date.now() + lettingGoMs;
  // Also what a ladder that an ended worker left behind must assume.
  let answer: 'accepted' | 'refused' | 'timed-out' = 'timed-out';

  async function send(signal: AbortSignal) {
    try {
      await (assistantId
        ? client.mutate(stopAssistant, { flowId, assistantId }, signal)
        : client.stopFlow(flowId, signal));
      answer = 'accepted';
    } catch (error) {
      if (isTimeout(error)) throw new ServerError({ cause: 'no-answer' });
      answer = 'refused';
      throw explainUnloaded(error);
    }
  }

  function remarks(outcome: Outcome) {
    if (outcome === 'settled') return whatRemains(request, session);
    if (outcome !== 'still-running' || answer === 'refused') return [];
    if (detailsOf(session).status === 'created') return [msg('pentagi_set_up_goes_on')];
    if (answer === 'timed-out') return [msg('pentagi_only_restart')];
    return [msg(assistantId ? 'pentagi_status_dropped' : 'pentagi_planning_goes_on')];
  }

  return {
    steps: [
      {
        id: 'stop',
        label: msg(assistantId ? 'pentagi_step_stop_assistant' : 'pentagi_step_stop_flow'),
        deadlineMs: requestMs,
        verifyMs: 2 * second,
        run: send,
      },
      {
        id: 'outwait',
        label: msg('pentagi_step_outwait', lettingGoMs / second),
        deadlineMs: lettingGoMs + second,
        verifyMs: 0,
        applies: () => answer === 'timed-out',
        run: (signal) => delay(giveUpAt - Date.now(), signal),
      },
    ],
    reached: hasStopped(request),
    remarks,
  };
}
