import { prefixOf } from '@/lib/backends/kit/opencode/mcp';
import { type Cache, directoryOf, type Entry } from '../watch/cache';
import type { ToolCall } from '../watch/transcript';

// Only an event says which shell, subagent or MCP server a call waits on. Where that was missed,
// it is worked out from what runs.

interface Candidate {
  id: string;
  startedAt?: number;
  /** Whether it is what the call asked for. */
  fits(input: ToolCall['input']): boolean;
}

/** By call, the id of what it started. Each candidate goes to one call. */
function pair(entry: Entry, calls: ToolCall[], field: string, candidates: Candidate[]) {
  const pairs = new Map<string, string>();
  for (const { key } of calls) {
    const id = entry.reports.get(key)?.[field];
    if (typeof id === 'string') pairs.set(key, id);
  }
  for (const { key, input, ranAt = 0 } of calls.filter(({ key }) => !pairs.has(key))) {
    const taken = [...pairs.values()];
    const found = candidates.find(
      ({ id, startedAt = ranAt, fits }) => !taken.includes(id) && startedAt >= ranAt && fits(input),
    );
    if (found) pairs.set(key, found.id);
  }
  return pairs;
}

export const callsTo = (cache: Cache, entry: Entry, tool: string) =>
  cache.runningCalls(entry).filter(({ name }) => name === tool);

export const shellIds = (cache: Cache, entry: Entry) =>
  pair(
    entry,
    callsTo(cache, entry, 'shell'),
    'shellID',
    (entry.shells ?? []).map(({ id, command, metadata, time }) => ({
      id,
      startedAt: time?.started,
      fits: (input) => metadata?.sessionID === entry.id && command === input.command,
    })),
  );

export const childIds = (cache: Cache, entry: Entry) =>
  pair(
    entry,
    callsTo(cache, entry, 'subagent'),
    'sessionID',
    cache.children(entry.id).map(({ id, info }) => ({
      id,
      startedAt: info?.time.busy,
      fits: ({ sessionID, description }) => sessionID === id || info?.title === description,
    })),
  );

/** Subagents that run with no call waiting on them, at any depth. */
export function backgroundChildren(cache: Cache, entry: Entry, above: string[] = []): Entry[] {
  const awaited = [...childIds(cache, entry).values()];
  const line = [...above, entry.id];
  return cache
    .children(entry.id)
    .filter(({ id }) => !line.includes(id))
    .flatMap((child) => [
      ...(awaited.includes(child.id) ? [] : [child]),
      ...backgroundChildren(cache, child, line),
    ]);
}

export const mayBeMcp = ({ name }: ToolCall) => name === 'execute' || name.includes('_');

/** The MCP server that a call waits on, if only one can be meant. */
export function mcpServerOf(cache: Cache, entry: Entry, { key, name, input }: ToolCall) {
  const servers = cache.mcpServers.get(directoryOf(entry) ?? '') ?? [];
  const inner = entry.reports.get(key)?.toolCalls;
  const matches = servers.filter((server) => {
    const prefix = prefixOf(server);
    if (name !== 'execute') return name.startsWith(prefix);
    const namespace = prefix.slice(0, -1);
    return Array.isArray(inner)
      ? inner.some((one) => one?.status === 'running' && `${one.tool}`.startsWith(`${namespace}.`))
      : new RegExp(`\\btools(\\.|\\[["'])${namespace}(?![\\w-])`).test(`${input.code}`);
  });
  return matches.length === 1 ? matches[0] : undefined;
}
