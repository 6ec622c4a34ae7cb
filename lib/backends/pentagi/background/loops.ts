import * as v from 'valibot';
import { CallLoop } from '@/lib/model/loops/call-loop';
import { describeArgs } from '@/lib/model/sanitize';
import type { Usage } from '@/lib/model/snapshot';
import { parseResponse } from '@/lib/watch/http/response';
import { assistantActorId, automationId } from '../details';
import type { Client } from './client';
import { isDelegation } from './limits';
import { automationCall, callsByAssistant } from './ownership';
import { argsOf, type CallRow, type FlowRecord, isRunning } from './rows';

const amount = v.fallback(v.number(), 0);
const usageRow = v.object({
  totalUsageIn: v.number(),
  totalUsageOut: v.number(),
  totalUsageCostIn: amount,
  totalUsageCostOut: amount,
});

/** Each call carries a remark for the user, which the model words anew each time. */
function inputOf(call: CallRow) {
  const { message: _remark, ...input } = argsOf(call) ?? { args: call.args };
  return input;
}

/** The actors whose calls are known to be their own, with when their runs began. */
function runsIn(record: FlowRecord) {
  const { flow, assistants } = record;
  const [assistant, another] = assistants.filter(isRunning);
  return [
    isRunning(flow) && {
      actorId: automationId,
      from: flow.updatedAt,
      open: automationCall(record),
    },
    assistant &&
      !another && {
        actorId: assistantActorId(assistant.id),
        from: assistant.updatedAt,
        open: callsByAssistant(record).get(assistant.id)?.call,
      },
  ].filter((run) => run instanceof Object);
}

/** Follows each running actor's calls. No text is served while it streams. */
export class Loops {
  private readonly byFlow = new Map<number, Map<string, CallLoop>>();

  /** Sets the record's `loops`, given its last calls, newest first. */
  follow(record: FlowRecord, calls: CallRow[] = []) {
    const before = this.byFlow.get(record.flow.id);
    const detectors = new Map<string, CallLoop>();
    for (const { actorId, from, open } of runsIn(record)) {
      const key = `${actorId} ${from}`;
      const detector = before?.get(key) ?? new CallLoop();
      detectors.set(key, detector);
      const isOwn = ({ task_id, created_at }: CallRow) =>
        (task_id !== undefined) === (actorId === automationId) && created_at >= from;
      detector.add(
        calls
          .filter((call) => isOwn(call) && (call.status === 'finished' || call.status === 'failed'))
          .map((call) => ({ ...call, id: String(call.id), tool: call.name, input: inputOf(call) }))
          .reverse(),
      );
      const openCalls = open && !isDelegation(open.name) ? [open] : [];
      const loop = detector.loop(
        openCalls.map((call) => ({ tool: call.name, args: describeArgs(inputOf(call)) })),
      );
      if (loop) record.loops = { ...record.loops, [actorId]: loop };
    }
    if (detectors.size > 0) this.byFlow.set(record.flow.id, detectors);
    else this.byFlow.delete(record.flow.id);
  }
}

/** What each flow has used in all. Nothing is recorded for a single call. */
export async function readUsage(client: Client, records: FlowRecord[]) {
  const fields = Object.keys(usageRow.entries).join(' ');
  const field = await client.query(
    records.map(({ flow: { id } }) => ({
      alias: `u${id}`,
      text: `usageStatsByFlow(flowId:${id}){${fields}}`,
      privilege: 'usage.view',
    })),
  );
  return ({ flow }: FlowRecord): Usage => {
    const row = parseResponse(usageRow, field(`u${flow.id}`));
    const cost = row.totalUsageCostIn + row.totalUsageCostOut;
    return { tokens: row.totalUsageIn + row.totalUsageOut, cost };
  };
}
