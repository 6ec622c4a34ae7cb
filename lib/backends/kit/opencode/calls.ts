import { msg } from '@/lib/model/message';
import { describeArgs } from '@/lib/model/sanitize';
import { type Actor, type Call, withSubagents } from '@/lib/model/snapshot';
import type { TurnCall } from '@/lib/model/turns/turn';
import type { Fields } from './schema';

// Version 2 has renamed `bash` to `shell`, and `task` to `subagent`.
const isShell = (tool: string) => tool === 'bash' || tool === 'shell';
const isSubagent = (tool: string) => tool === 'task' || tool === 'subagent';

export interface ToolCall extends TurnCall {
  input: Fields;
}

export function callOf({ id, tool, input, startedAt = Date.now(), output }: ToolCall): Call {
  const { timeout, description } = input;
  const args = describeArgs(isSubagent(tool) && description ? description : input);
  const hasLimit = isShell(tool) && typeof timeout === 'number' && timeout > 0;
  return { id, tool, args, startedAt, output, timeoutMs: hasLimit ? timeout : undefined };
}

/** A command that exits with an error still counts as completed. */
export const hasFailed = ({ exit, error }: Fields = {}) => Boolean(exit) || error === true;

/** What may outlive a stop. OpenCode ends a command itself, and abandons any other tool. */
export function lingeringRemarks(actor: Actor) {
  const tools = withSubagents(actor)
    .flatMap(({ calls }) => calls.map(({ tool }) => tool))
    .filter((tool) => !isSubagent(tool) && tool !== 'question');
  return tools.length === 0
    ? []
    : [msg(tools.every(isShell) ? 'opencode_detached' : 'remark_process')];
}
