import { reconnectPlan } from '@/lib/backends/kit/opencode/mcp';
import type { ActionRequest } from '@/lib/model/action';
import { msg } from '@/lib/model/message';
import { type Actor, withSubagents } from '@/lib/model/snapshot';
import { hasSkipped, type Plan, type PlanContext } from '@/lib/watch/actions/plan';
import type { Client } from '../client';
import { mcpServerOf, shellIds } from '../snapshot/links';
import { type Cache, directoryOf } from '../watch/cache';
import { abandonedRemarks, deadlineMs, hasLeft, interruptStep, verifyMs } from './steps';

const shellPlan = (request: ActionRequest, end: (signal: AbortSignal) => Promise<void>): Plan => ({
  steps: [{ id: 'end-shell', label: msg('opencode2_step_shell'), deadlineMs, verifyMs, run: end }],
  reached: hasSkipped(request),
  remarks: (outcome) =>
    outcome === 'settled' ? [msg('opencode2_shell_ended'), msg('opencode_detached')] : [],
});

const subagentPlan = (client: Client, cache: Cache, subagent: Actor): Plan => ({
  steps: [interruptStep(client, subagent.id, msg('opencode2_step_subagent'))],
  reached: () =>
    hasLeft(
      cache,
      withSubagents(subagent).map(({ id }) => id),
    ),
  remarks: (outcome) =>
    outcome === 'settled'
      ? [msg('opencode_subagent_stopped', String(subagent.name)), ...abandonedRemarks(subagent)]
      : [],
});

/** No route fails a single call. The narrowest levers are its shell, MCP server and subagent. */
export function skipPlan({ request, actor }: PlanContext, client: Client, cache: Cache): Plan {
  for (const owner of withSubagents(actor)) {
    const entry = cache.entry(owner.id);
    const call = owner.calls.find(({ id }) => id === request.callId);
    const own = cache.runningCalls(entry).find(({ key }) => key === call?.id);
    if (!call?.skip || !own) continue;

    const directory = directoryOf(entry);
    const shellId = shellIds(cache, entry).get(own.key);
    const server = mcpServerOf(cache, entry, own);
    if (directory !== undefined && shellId !== undefined) {
      return shellPlan(request, (signal) => client.endShell(directory, shellId, signal));
    }
    if (directory !== undefined && server !== undefined) {
      return reconnectPlan(request, server, async (signal) => {
        await client.connectMcp(directory, server, signal);
        const servers = await client.mcpServers(directory, signal);
        return servers.find(({ name }) => name === server)?.status?.status;
      });
    }
    return subagentPlan(client, cache, call.child ?? owner);
  }
  return { steps: [], reached: hasSkipped(request) };
}
