import * as v from 'valibot';
import { describeArgs } from '@/lib/model/sanitize';
import type { Call } from '@/lib/model/snapshot';
import { second } from '@/lib/model/time';

export interface PiCall extends Call {
  /** The subagent session that it waits on. */
  childId?: string;
  /** How many calls of the same tool stand before it in its message. */
  position?: number;
}

const timeoutSchema = v.object({ timeout: v.pipe(v.unknown(), v.transform(Number), v.gtValue(0)) });

/** `bash` counts in seconds and context-mode in milliseconds. Other tools' units are not known. */
function declaredTimeoutMs(tool: string, input: unknown) {
  const parsed = v.safeParse(timeoutSchema, input);
  if (!parsed.success || !Number.isFinite(parsed.output.timeout)) return undefined;
  if (tool === 'bash') return parsed.output.timeout * second;
  return tool.startsWith('ctx_') ? parsed.output.timeout : undefined;
}

export function toCall(id: string, tool: string, input: unknown, startedAt: number): PiCall {
  const waitsOnChild =
    tool === 'get_subagent_result' && v.is(v.object({ agent_id: v.string() }), input);
  return {
    id,
    tool,
    startedAt,
    args: describeArgs(input),
    timeoutMs: declaredTimeoutMs(tool, input),
    childId: waitsOnChild ? input.agent_id : undefined,
  };
}
