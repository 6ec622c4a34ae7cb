import { lingeringRemarks } from '@/lib/backends/kit/opencode/calls';
import { reconnectPlan } from '@/lib/backends/kit/opencode/mcp';
import type { ActionRequest } from '@/lib/model/action';
import { msg } from '@/lib/model/message';
import { type Actor, withSubagents } from '@/lib/model/snapshot';
import { hasSkipped, type Plan, type PlanContext } from '@/lib/watch/actions/plan';
import { mcpServerOf, shellIds } from '../snapshot/links';
import type { Cache } from '../watch/cache';
import { deadlineMs, hasLeft, interruptStep, verifyMs } from './steps';

const shellPlan = (request: ActionRequest, end: (signal: AbortSignal) => Promise<void>): Plan => ({
  steps: [{ id: 'end-shell', label: msg('opencode2_step_shell'), deadlineMs, verifyMs, run: end }],
  reached: hasSkipped(request),
  remarks: (outcome) =>
    outcome === 'settled' ? [msg('opencode2_shell_ended'), msg('opencode_detached')] : [],
});

const subagentPlan = (cache: Cache, subagent: Actor): Plan => ({
  steps: [interruptStep(cache.client, subagent.id, msg('opencode2_step_subagent'))],
  reached: () =>
    hasLeft(
      cache,
      withSubagents(subagent).map(({ id }) => id),
    ),
  remarks: (outcome) =>
    outcome === 'settled'
      ? [msg('opencode_subagent_stopped', String(subagent.name)), ...lingeringRemarks(subagent)]
      : [],
});

/** No route fails a single call. The narrowest levers are its shell, MCP server and subagent. */
export function skipPlan({ request, actor }: PlanContext, cache: Cache): Plan {
  const { client } = cache;
  for (const owner of withSubagents(actor)) {
    const session = cache.sessions.of(owner.id);
    const call = owner.calls.find(({ id }) => id === request.callId);
    const own = session.runningCalls.find(({ id }) => id === call?.id);
    if (!call?.skip || !own) continue;

    const { directory } = session;
    const shellId = shellIds(session).get(own.id);
    const server = mcpServerOf(session, own);
    if (directory !== undefined && shellId !== undefined) {
      return shellPlan(request, (signal) => client.endShell(directory, shellId, signal));
    }
    if (directory !== undefined && server !== undefined) {
      return reconnectPlan(request, server, async (signal) => {
        await client.connectMcp(directory, server, signal);
        return (await client.mcpServers(directory, signal))[server];
      });
    }
    return subagentPlan(cache, call.child ?? owner);
  }
  return { steps: [], reached: hasSkipped(request) };
}
