import { hasSkipped, type Plan, type PlanContext } from '@/lib/background/actions/plan';
import { msg } from '@/lib/model/message';
import { type Actor, withSubagents } from '@/lib/model/snapshot';
import { second } from '@/lib/model/time';
import { mcpServerOf } from '../snapshot/mcp';
import { abortStep, clearStep, leftRequestRemarks, type PlanDeps } from './steps';
import { mayLinger } from './stop';

/** OpenCode gives an MCP server 30 s to start. */
const connectDeadlineMs = 35 * second;

/**
 * Connecting again replaces the old connection, which fails its calls. Disconnecting first would
 * fail them too, but the turn would go on without the server's tools until it was back.
 */
function reconnectPlan(
  { request }: PlanContext,
  { client }: PlanDeps,
  directory: string,
  server: string,
): Plan {
  let isConnected = false;
  async function connect(signal: AbortSignal) {
    await client.connectMcp(directory, server, signal);
    isConnected = (await client.mcpServers(directory, signal))[server]?.status === 'connected';
  }
  let first: Promise<void> | undefined;
  const label = msg('opencode_step_reconnect', server);
  return {
    steps: [
      {
        id: 'reconnect',
        label,
        deadlineMs: connectDeadlineMs,
        verifyMs: 2 * second,
        run(signal) {
          first = connect(signal);
          return first;
        },
      },
      // A server that allows one copy of itself fails to start until the hung one has been closed.
      {
        id: 'reconnect-again',
        label,
        deadlineMs: connectDeadlineMs,
        always: true,
        async applies() {
          await first?.catch(() => {});
          return !isConnected;
        },
        run: connect,
      },
    ],
    reached: hasSkipped(request),
    remarks: (_, steps) =>
      steps.length === 0
        ? []
        : [msg(isConnected ? 'opencode_mcp_back' : 'opencode_mcp_down', server)],
  };
}

function subagentPlan(context: PlanContext, deps: PlanDeps, subagent: Actor): Plan {
  const name = String(subagent.name);
  const calls = withSubagents(subagent).flatMap((member) => member.calls);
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
            ...(mayLinger(calls) ? [msg('remark_process')] : []),
            ...leftRequestRemarks(deps.runs, subagent.id),
          ]
        : [],
  };
}

/** No route fails a single call. The narrowest levers are its MCP server and its subagent. */
export function skipPlan(context: PlanContext, deps: PlanDeps): Plan {
  const { request, actor } = context;
  const { runs } = deps;
  const session = runs.cache.sessions.get(request.sessionId);
  for (const owner of withSubagents(actor)) {
    const call = owner.calls.find(({ id }) => id === request.callId);
    const part = runs.liveParts(owner.id).find(({ id }) => id === call?.id);
    if (!call?.skip || !part || !session) continue;
    const server = mcpServerOf(runs, part);
    if (server) return reconnectPlan(context, deps, session.directory, server);
    return subagentPlan(context, deps, call.child ?? owner);
  }
  return { steps: [], reached: hasSkipped(request) };
}
