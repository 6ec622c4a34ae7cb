import * as v from 'valibot';
import { digest } from '@/lib/model/digest';
import { describeArgs } from '@/lib/model/sanitize';
import type { Call } from '@/lib/model/snapshot';
import { minute, second } from '@/lib/model/time';

export interface PiCall extends Call {
  /** The subagent session that it waits on. */
  childId?: string;
  /** How many calls of the same tool stand before it in its message. */
  position?: number;
  /** It may be printing, and its updates wouldn't show that. */
  hidesOutput?: boolean;
}

export interface Update extends Pick<PiCall, 'childId' | 'hidesOutput'> {
  /** A fingerprint of it, and the end of its text. */
  output?: string;
  text?: string;
}

/** Models write numbers as strings too, and the tools accept that. */
const amount = v.fallback(
  v.optional(v.pipe(v.unknown(), v.transform(Number), v.finite(), v.gtValue(0))),
  undefined,
);
const limitsSchema = v.fallback(
  v.object({
    timeout: amount,
    timeoutMs: amount,
    maxRuntimeMs: amount,
    concurrency: amount,
    commands: v.optional(v.unknown()),
    code: v.fallback(v.optional(v.string()), undefined),
  }),
  {},
);

/** pi-subagents' default. Its settings can raise that, so it is given a long grace. */
const subagentsLimit = { timeoutMs: 30 * minute, graceMs: 5 * minute };

/** Each tool has its own field and unit, so the limit of an unknown tool can't be read. */
function limitOf(tool: string, input: unknown): Pick<Call, 'timeoutMs' | 'graceMs'> {
  const {
    timeout,
    timeoutMs,
    maxRuntimeMs,
    concurrency = 1,
    commands,
    code,
  } = v.parse(limitsSchema, input);
  switch (tool) {
    case 'bash':
    case 'powershell':
      return { timeoutMs: timeout && timeout * second };
    case 'mcpScript':
      return { timeoutMs };
    case 'codemode': {
      const declared = code?.match(/^\s*\/\/\s*@options:.*"timeout_ms"\s*:\s*(\d+)/)?.[1];
      return { timeoutMs: Number(declared) || undefined };
    }
    case 'subagent':
    case 'bg_wait':
      return timeoutMs || maxRuntimeMs ? { timeoutMs: timeoutMs ?? maxRuntimeMs } : subagentsLimit;
    case 'ctx_batch_execute': {
      // One at a time, the commands share the limit. In parallel, each has it to itself.
      if (concurrency <= 1) return { timeoutMs: timeout };
      if (!Array.isArray(commands)) return {};
      return {
        timeoutMs: timeout && timeout * Math.max(1, Math.ceil(commands.length / concurrency)),
      };
    }
    default:
      return { timeoutMs: tool.startsWith('ctx_') ? timeout : undefined };
  }
}

export function toCall(id: string, tool: string, input: unknown, startedAt: number): PiCall {
  const waitsOnChild =
    tool === 'get_subagent_result' && v.is(v.object({ agent_id: v.string() }), input);
  return {
    id,
    tool,
    startedAt,
    args: describeArgs(input),
    ...limitOf(tool, input),
    childId: waitsOnChild ? input.agent_id : undefined,
  };
}

/** False for the tools that are known to send nothing before their result. */
export const mayPrint = (tool: string) => !/^(ctx_.*|read|write|edit|grep|find|ls)$/.test(tool);

const scriptSchema = v.object({
  calls: v.array(v.object({ name: v.string(), status: v.string() })),
});

/** A Code mode script lists its calls, but what they print is not sent. */
const runsShell = (details: unknown) =>
  v.is(scriptSchema, details) &&
  details.calls.some(
    ({ name, status }) => status === 'running' && /^(bash|powershell)$/.test(name),
  );

const withoutClocks = (key: string, value: unknown) =>
  /duration|elapsed/i.test(key) ? undefined : value;

/**
 * What a call's update shows. `output` changes when the call has got on, but not when time has
 * merely passed. The details count too: long output is cut to a tail that may stay the same.
 */
export function readUpdate(tool: string, update: { text?: string; details?: unknown }): Update {
  const { text = '', details } = update;
  if (tool === 'Agent' && v.is(v.object({ sessionId: v.string() }), details)) {
    return { childId: details.sessionId };
  }
  const words = tool === 'bg_wait' ? text.replace(/(\d[\d.]*(ms|[smh]))+\b/g, '') : text;
  const shown = words + (JSON.stringify(details, withoutClocks) ?? '');
  const hidesOutput =
    tool === 'codemode' ? runsShell(details) : tool === 'bash' && update.text === undefined;
  return { output: shown ? digest(shown) : undefined, text: text.slice(-1000), hidesOutput };
}

export const withUpdate = (
  call: PiCall,
  { text, hidesOutput, childId = call.childId }: Update = {},
) => ({ ...call, output: text, hidesOutput, childId }) satisfies PiCall;
