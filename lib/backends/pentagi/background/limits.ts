import type { Call, ThresholdOverrides } from '@/lib/model/snapshot';
import { hour, minute, second } from '@/lib/model/time';
import { argsOf, type CallRow } from './rows';

export const waitTool = 'wait_flow_completion';

const delegations = ['pentester', 'coder', 'maintenance', 'search', 'memorist', 'advice'];
export const isDelegation = (tool: string) => delegations.includes(tool);

/** A request to the model leaves no row, may take 10 min, and is tried three times. */
export const modelThresholds: ThresholdOverrides = { slowMs: 10 * minute, stuckMs: 31 * minute };

/** The model summarises a large result while its call is still listed as running. */
const summaryMs = 10 * minute;
/** The operator's limit for commands can't be read, but is never above this. */
const longestCommandMs = 3 * hour;
const commandSlackMs = 5 * second;
/** The server lets a `browser` request, of up to 65 s, finish before it obeys a stop. */
export const browserStopMs = 75 * second;

/** Models often quote the number. Anything but a positive whole number asks for the default. */
function askedMs(call: CallRow) {
  const seconds = Number(String(argsOf(call)?.timeout).replace(/['"]/g, ''));
  return Number.isInteger(seconds) && seconds > 0 ? seconds * second : undefined;
}

export const waitMs = (call: CallRow) => Math.min(askedMs(call) ?? minute, hour);

type Limits = Pick<Call, 'timeoutMs' | 'graceMs' | 'stopGraceMs' | 'thresholds'>;

export function limitsOf(call: CallRow): Limits {
  if (call.name === waitTool) return { timeoutMs: waitMs(call) };
  if (isDelegation(call.name) || call.name === 'web_search') return { thresholds: modelThresholds };
  // Other tools make requests that are allowed 10 min, or have their result summarised.
  const thresholds = { stuckMs: summaryMs + 2 * minute };
  if (call.name === 'browser') return { thresholds, stopGraceMs: browserStopMs };
  if (call.name !== 'terminal') return { thresholds };
  const asked = askedMs(call);
  return asked === undefined
    ? { thresholds: { stuckMs: longestCommandMs + summaryMs } }
    : { timeoutMs: Math.min(asked, longestCommandMs) + commandSlackMs, graceMs: summaryMs };
}
