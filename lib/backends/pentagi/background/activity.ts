import type { Client } from './client';
import type { FlowRecord } from './rows';

const rowsPerFlow = 5;

interface Observations {
  rows: { flow_id: number; at: number }[];
  isWhole: boolean;
}

/** Undefined when busier flows have crowded this one out of the page. */
function newest({ rows, isWhole }: Observations, flowId: number) {
  const times = rows.filter((row) => row.flow_id === flowId).map(({ at }) => at);
  return times.length > 0 || isWhole ? Math.max(0, ...times) : undefined;
}

async function fromCalls(client: Client, flow_id: number[]): Promise<[Observations, Observations]> {
  const { rows, isWhole } = await client.calls({ flow_id }, rowsPerFlow * flow_id.length);
  const observations = (ofAutomation: boolean) => ({
    isWhole,
    rows: rows
      .filter((row) => (row.task_id !== undefined) === ofAutomation)
      .map((row) => ({ flow_id: row.flow_id, at: row.updated_at })),
  });
  return [observations(true), observations(false)];
}

async function fromLogs(client: Client, flow_id: number[]): Promise<[Observations, Observations]> {
  const observations = async (name: 'msglogs' | 'assistantlogs') => {
    const { rows, isWhole } = await client.logs(name, { flow_id }, rowsPerFlow * flow_id.length);
    return { isWhole, rows: rows.map((row) => ({ flow_id: row.flow_id, at: row.created_at })) };
  };
  return [await observations('msglogs'), await observations('assistantlogs')];
}

/** When each flow last did something. Calls tell it best: logs don't record when a call ended. */
export async function readActivity(client: Client, flowIds: number[], listsCalls: boolean) {
  const [automation, assistants] = await (listsCalls ? fromCalls : fromLogs)(client, flowIds);
  return ({ flow }: FlowRecord): FlowRecord['activity'] => {
    const times = {
      automation: newest(automation, flow.id),
      assistants: newest(assistants, flow.id),
    };
    return times.automation === undefined && times.assistants === undefined ? undefined : times;
  };
}
