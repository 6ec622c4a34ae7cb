import { msg } from '@/lib/model/message';
import type { Call, Session } from '@/lib/model/snapshot';
import { second } from '@/lib/model/time';
import { hasStopped, type Plan, type PlanContext, type Step } from '@/lib/watch/actions/plan';
import type { Client } from './client';
import type { Details } from './tracker';
import { isSubagent } from './turns';

const freezeWarning = {
  explanation: [msg('openhands_may_freeze')],
  accept: msg('openhands_stop_anyway'),
};

const detailsOf = ({ details = {} }: Session) => details as Partial<Details>;

function whatGoesOn(calls: Call[], hasMcpCall?: boolean) {
  const known = [
    ...(calls.some(isSubagent) ? [msg('openhands_subagent_goes_on')] : []),
    ...(calls.some(({ tool }) => tool === 'terminal') ? [msg('openhands_command_may_go_on')] : []),
    ...(hasMcpCall ? [msg('openhands_mcp_goes_on')] : []),
  ];
  return known.length === 0 && calls.length > 0 ? [msg('remark_process')] : known;
}

export function stopPlan({ request, session, actor, reread }: PlanContext, client: Client): Plan {
  const { mayFreeze, hasMcpCall } = detailsOf(session);
  // An interrupt leaves a pending confirmation as it is.
  const [stepId, command, json] = actor.question
    ? (['reject', 'events/respond_to_confirmation', { accept: false }] as const)
    : (['interrupt', 'interrupt', {}] as const);
  const step: Step = {
    id: stepId,
    label: msg(`openhands_step_${stepId}`),
    deadlineMs: 8 * second,
    verifyMs: 3 * second,
    consent: mayFreeze && !actor.question ? freezeWarning : undefined,
    run: (signal) => client.command(request.sessionId, command, json, signal),
  };
  let isPromptLeft: boolean | undefined;
  return {
    steps: [step],
    reached: hasStopped(request),
    // A prompt that waited behind a call reaches the transcript only with the stop.
    async finish() {
      isPromptLeft = detailsOf(await reread()).hasUnansweredPrompt;
    },
    remarks(outcome, steps) {
      if (steps.length === 0 || actor.question) return [];
      const left = whatGoesOn(actor.calls, hasMcpCall);
      if (outcome === 'superseded') return [msg('openhands_prompt_ran'), ...left];
      if (outcome === 'settled')
        return isPromptLeft ? [msg('openhands_prompt_left'), ...left] : left;
      return [msg(actor.isBlocking ? 'openhands_still_exhausted' : 'openhands_restart')];
    },
  };
}
