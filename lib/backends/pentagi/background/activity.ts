import type { Client } from './client';
import { type Activity, type FlowRecord, idsOf } from './rows';
import { assistantsBetweenCalls } from './signatures';

const rowsEach = 5;
/** An inspection reads further back, so that a busy actor doesn't hide a silent one. */
const rowsInspected = 50;

interface Page {
  rows: { flow_id: number; at: number }[];
  isWhole: boolean;
}

/** Undefined when busier flows have crowded this one out of the page. */
function newest({ rows, isWhole }: Page, flowId: number) {
  const times = rows.filter((row) => row.flow_id === flowId).map(({ at }) => at);
  return times.length > 0 || isWhole ? Math.max(0, ...times) : undefined;
}

async function fromCalls(client: Client, flow_id: number[], size: number) {
  const { rows, isWhole } = await client.calls({ flow_id }, size);
  const page = (ofAutomation: boolean): Page => ({
    isWhole,
    rows: rows
      .filter((row) => (row.task_id !== undefined) === ofAutomation)
      .map((row) => ({ flow_id: row.flow_id, at: row.updated_at })),
  });
  return { automation: page(true), assistants: page(false) };
}

async function fromLogs(client: Client, flow_id: number[], size: number) {
  const { rows, isWhole } = await client.messages({ flow_id }, size);
  const times = rows.map((row) => ({ flow_id: row.flow_id, at: row.created_at }));
  return { automation: { isWhole, rows: times }, assistants: { isWhole: false, rows: [] } };
}

/** When each actor last did something. Calls tell it best: logs don't record when a call ended. */
export async function readActivity(client: Client, records: FlowRecord[]) {
  const readAt = Date.now();
  const each = records.some(({ isInspected }) => isInspected) ? rowsInspected : rowsEach;
  const read = records.every(({ openCalls }) => openCalls) ? fromCalls : fromLogs;
  const pages = await read(client, idsOf(records), each * records.length);
  const assistant_id = records.flatMap(assistantsBetweenCalls).map(({ id }) => id);
  const logs = await client.assistantLogs({ assistant_id }, each * assistant_id.length);

  return ({ flow, assistants }: FlowRecord): Activity | undefined => {
    const automationAt = newest(pages.automation, flow.id);
    const assistantCallAt = newest(pages.assistants, flow.id);
    const lastLogs = assistants.flatMap(
      ({ id }) => logs.rows.find((log) => log.assistant_id === id) ?? [],
    );
    const isKnown = (automationAt ?? assistantCallAt ?? lastLogs[0]) !== undefined;
    return isKnown ? { readAt, automationAt, assistantCallAt, lastLogs } : undefined;
  };
}
