import type { ToolCall } from '@/lib/backends/kit/opencode/calls';
import { prefixOf } from '@/lib/backends/kit/opencode/mcp';
import type { Tracker } from '../watch/tracker';

// Only an event says which shell, subagent or MCP server a call waits on. Where that was missed,
// it is worked out from what runs.

interface Candidate {
  id: string;
  /** By the server's clock. */
  startedAt?: number;
  /** Whether it is what the call asked for. */
  fits(input: ToolCall['input']): boolean;
}

/** Whether what began at `time`, by the server's clock, may be the call's doing. */
export const isSince = ({ cache }: Tracker, { startedAt = 0 }: ToolCall, time?: number) =>
  time === undefined || cache.client.http.localTime(time) >= startedAt;

/** By call of that tool, the id of what it started. Each candidate goes to one call. */
function pair(session: Tracker, tool: string, field: string, candidates: Candidate[]) {
  const calls = session.runningCalls.filter((call) => call.tool === tool);
  const pairs = new Map<string, string>();
  for (const call of calls) {
    const id = session.reports.get(call.id)?.[field];
    if (typeof id === 'string') pairs.set(call.id, id);
  }
  for (const call of calls.filter(({ id }) => !pairs.has(id))) {
    const taken = [...pairs.values()];
    const found = candidates.find(
      ({ id, startedAt, fits }) =>
        !taken.includes(id) && isSince(session, call, startedAt) && fits(call.input),
    );
    if (found) pairs.set(call.id, found.id);
  }
  return pairs;
}

export function shellIds(session: Tracker) {
  const shells = (session.shells ?? []).map(
    ({ id, command, metadata, time }): Candidate => ({
      id,
      startedAt: time?.started,
      fits: (input) => metadata?.sessionID === session.id && command === input.command,
    }),
  );
  return pair(session, 'shell', 'shellID', shells);
}

export const canEnd = (session: Tracker, { id }: ToolCall) =>
  shellIds(session).has(id) && session.directory !== undefined;

function childIds(session: Tracker) {
  const children = session.children.map(
    ({ id, info }): Candidate => ({
      id,
      startedAt: info?.time.busy,
      fits: ({ sessionID, description }) => sessionID === id || info?.title === description,
    }),
  );
  return pair(session, 'subagent', 'sessionID', children);
}

/** The subagent that a call waits on, if it runs and can be read. */
export function childOf(session: Tracker, call: ToolCall) {
  const child = session.cache.sessions.get(childIds(session).get(call.id) ?? '');
  return child?.info && !child.error && child.isRunning ? child : undefined;
}

/** Subagents that run with no call waiting on them, at any depth. */
export function backgroundChildren(session: Tracker, above: Tracker[] = []): Tracker[] {
  const awaited = [...childIds(session).values()];
  const line = [...above, session];
  return session.children
    .filter((child) => !line.includes(child))
    .flatMap((child) => [
      ...(awaited.includes(child.id) ? [] : [child]),
      ...backgroundChildren(child, line),
    ]);
}

export const mayBeMcp = ({ tool }: ToolCall) => tool === 'execute' || tool.includes('_');

/** The MCP server that a call waits on, if only one can be meant. */
export function mcpServerOf(
  { cache, directory = '', reports }: Tracker,
  { id, tool, input }: ToolCall,
) {
  const inner = reports.get(id)?.toolCalls;
  const matches = (cache.mcpServers.get(directory) ?? []).filter((server) => {
    const prefix = prefixOf(server);
    if (tool !== 'execute') return tool.startsWith(prefix);
    const namespace = prefix.slice(0, -1);
    return Array.isArray(inner)
      ? inner.some((one) => one?.status === 'running' && `${one.tool}`.startsWith(`${namespace}.`))
      : new RegExp(`\\btools(\\.|\\[["'])${namespace}(?![\\w-])`).test(`${input.code}`);
  });
  return matches.length === 1 ? matches[0] : undefined;
}
