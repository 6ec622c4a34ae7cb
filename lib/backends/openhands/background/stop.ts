import { msg } from '@/lib/model/message';
import type { Call } from '@/lib/model/snapshot';
import { second } from '@/lib/model/time';
import { hasStopped, type Plan, type PlanContext, type Step } from '@/lib/watch/actions/plan';
import type { Client } from './client';
import type { Details } from './tracker';

const freezeWarning = {
  explanation: [msg('openhands_may_freeze')],
  accept: msg('openhands_stop_anyway'),
};

function whatGoesOn(calls: Call[], hasMcpCall?: boolean) {
  const has = (tool: string) => calls.some((call) => call.tool === tool);
  const known = [
    ...(has('task') ? [msg('openhands_subagent_goes_on')] : []),
    ...(has('terminal') ? [msg('openhands_command_may_go_on')] : []),
    ...(hasMcpCall ? [msg('openhands_mcp_goes_on')] : []),
  ];
  return known.length === 0 && calls.length > 0 ? [msg('remark_process')] : known;
}

export function stopPlan({ request, session, actor }: PlanContext, client: Client): Plan {
  const id = request.sessionId;
  const { mayFreeze, hasMcpCall } = (session.details ?? {}) as Partial<Details>;
  const timing = { deadlineMs: 8 * second, verifyMs: 3 * second };
  // An interrupt leaves a pending confirmation as it is.
  const step: Step = actor.question
    ? {
        ...timing,
        id: 'reject',
        label: msg('openhands_step_reject'),
        run: (signal) => client.reject(id, signal),
      }
    : {
        ...timing,
        id: 'interrupt',
        label: msg('openhands_step_interrupt'),
        consent: mayFreeze ? freezeWarning : undefined,
        run: (signal) => client.interrupt(id, signal),
      };
  return {
    steps: [step],
    reached: hasStopped(request),
    remarks(outcome, steps) {
      if (steps.length === 0 || actor.question) return [];
      const left = whatGoesOn(actor.calls, hasMcpCall);
      if (outcome === 'superseded') return [msg('openhands_prompt_ran'), ...left];
      if (outcome === 'settled') return left;
      return [msg(actor.isBlocking ? 'openhands_still_exhausted' : 'openhands_restart')];
    },
  };
}
