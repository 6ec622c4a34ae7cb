import type { ActionRequest } from '@/lib/model/action';
import { msg } from '@/lib/model/message';
import { second } from '@/lib/model/time';
import { hasSkipped, type Plan } from '@/lib/watch/actions/plan';

/** OpenCode gives an MCP server 30 s to start. */
const connectDeadlineMs = 35 * second;

/** OpenCode names an MCP tool `<server>_<tool>`, with `_` for any unusual character. */
export const prefixOf = (server: string) => `${server.replace(/[^\w-]/g, '_')}_`;

/**
 * Connecting again replaces the old connection, which fails its calls. Disconnecting first would
 * fail them too, but the turn would go on without the server's tools until it was back.
 */
export function reconnectPlan(
  request: ActionRequest,
  server: string,
  /** Resolves to the server's status afterwards. */
  reconnect: (signal: AbortSignal) => Promise<string | undefined>,
): Plan {
  let isConnected = false;
  async function connect(signal: AbortSignal) {
    isConnected = (await reconnect(signal)) === 'connected';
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
