import { reconnectPlan } from '@/lib/backends/kit/opencode/mcp';
import { msg } from '@/lib/model/message';
import { type Actor, withSubagents } from '@/lib/model/snapshot';
import { hasSkipped, type Plan, type PlanContext } from '@/lib/watch/actions/plan';
import { mcpServerOf } from '../snapshot/mcp';
import { abortStep, clearStep, leftRequestRemarks, type PlanDeps } from './steps';
import { lingeringRemarks } from './stop';

function subagentPlan(context: PlanContext, deps: PlanDeps, subagent: Actor): Plan {
  const name = String(subagent.name);
  return {
    steps: [
      abortStep(deps, subagent.id, msg('opencode_step_abort_subagent')),
      { ...clearStep(context, deps, subagent.id), always: true },
    ],
    reached: hasSkipped(context.request),
    remarks: (outcome) =>
      outcome === 'settled'
        ? [
            msg('opencode_subagent_stopped', name),
            ...lingeringRemarks(subagent),
            ...leftRequestRemarks(deps.runs, subagent.id),
          ]
        : [],
  };
}

/** No route fails a single call. The narrowest levers are its MCP server and its subagent. */
export function skipPlan(context: PlanContext, deps: PlanDeps): Plan {
  const { request, actor } = context;
  const { client, runs } = deps;
  const session = runs.cache.sessions.get(request.sessionId);
  for (const owner of withSubagents(actor)) {
    const call = owner.calls.find(({ id }) => id === request.callId);
    const part = runs.liveParts(owner.id).find(({ id }) => id === call?.id);
    if (!call?.skip || !part || !session) continue;
    const server = mcpServerOf(runs, part);
    if (!server) return subagentPlan(context, deps, call.child ?? owner);
    return reconnectPlan(request, server, async (signal) => {
      await client.connectMcp(session.directory, server, signal);
      return (await client.mcpServers(session.directory, signal))[server]?.status;
    });
  }
  return { steps: [], reached: hasSkipped(request) };
}
