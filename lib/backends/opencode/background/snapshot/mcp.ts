import { prefixOf, reconnectConfirmation } from '@/lib/backends/kit/opencode/mcp';
import type { ToolPart } from '../schema';
import type { Runs } from './runs';

export const mayBeMcp = ({ tool }: ToolPart) => tool.includes('_');

/** The MCP server that a call went to, if that is certain. */
export function mcpServerOf({ cache }: Runs, { sessionID, tool }: ToolPart) {
  const directory = cache.sessions.get(sessionID)?.directory ?? '';
  const { servers = [], others = [] } = cache.mcpTools.get(directory) ?? {};
  const matches = servers.filter((server) => tool.startsWith(prefixOf(server)));
  return matches.length === 1 && !others.includes(tool) ? matches[0] : undefined;
}

/** Says which other calls a reconnection would fail: those to that server from the same directory. */
export function reconnectWarning(runs: Runs, call: ToolPart, server: string) {
  const { sessions, statuses } = runs.cache;
  const others = [...statuses]
    .filter(([, { directory }]) => directory === sessions.get(call.sessionID)?.directory)
    .flatMap(([id]) => runs.liveParts(id))
    .filter((part) => part.id !== call.id && mcpServerOf(runs, part) === server)
    .map(({ tool, sessionID }) => `${tool} (${sessions.get(sessionID)?.title ?? sessionID})`);
  return reconnectConfirmation(server, others);
}
