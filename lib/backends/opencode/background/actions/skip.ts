import { lingeringRemarks } from '@/lib/backends/kit/opencode/calls';
import { reconnectPlan } from '@/lib/backends/kit/opencode/mcp';
import { msg } from '@/lib/model/message';
import { type Actor, withSubagents } from '@/lib/model/snapshot';
import { hasSkipped, type Plan, type PlanContext } from '@/lib/watch/actions/plan';
import { mcpServerOf } from '../snapshot/session';
import type { Tracker } from '../watch/tracker';
import { abortStep, clearStep, leftRequestRemarks } from './steps';

const subagentPlan = (context: PlanContext, session: Tracker, actor: Actor): Plan => ({
  steps: [
    abortStep(session, msg('opencode_step_abort_subagent')),
    { ...clearStep(context, session), always: true },
  ],
  reached: hasSkipped(context.request),
  remarks(outcome) {
    const stopped = msg('opencode_subagent_stopped', String(actor.name));
    return outcome === 'settled'
      ? [stopped, ...lingeringRemarks(actor), ...leftRequestRemarks(session)]
      : [];
  },
});

/** No route fails a single call. The narrowest levers are its MCP server and its subagent. */
export function skipPlan(context: PlanContext, { cache, info }: Tracker): Plan {
  const { request, actor } = context;
  const { client, sessions } = cache;
  for (const owner of withSubagents(actor)) {
    const call = owner.calls.find(({ id }) => id === request.callId);
    const part = sessions.of(owner.id).liveParts.find(({ id }) => id === call?.id);
    if (!call?.skip || !part || !info) continue;
    const server = mcpServerOf(sessions.of(owner.id), part);
    const subagent = call.child ?? owner;
    if (!server) return subagentPlan(context, sessions.of(subagent.id), subagent);
    return reconnectPlan(request, server, async (signal) => {
      await client.connectMcp(info.directory, server, signal);
      return (await client.mcpServers(info.directory, signal))[server]?.status;
    });
  }
  return { steps: [], reached: hasSkipped(request) };
}
