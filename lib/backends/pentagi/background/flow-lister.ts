import { parseResponse } from '@/lib/background/http/response';
import type { Client } from './client';
import { assistantRow, type FlowRecord, flowRow, isBusy, listOf } from './rows';

const sweepSize = 20;
const fields = 'id status title createdAt updatedAt';

/** The one request of every reading: all flows, and the assistants of those that matter. */
export class FlowLister {
  private unswept: number[] = [];

  constructor(private readonly client: Client) {}

  /**
   * The flows in `wanted`, and those that run. A flow's status says nothing of its assistants, and
   * no query lists them across flows, so each reading also looks into a few more open flows.
   */
  async take(wanted: number[]) {
    const { flows, records } = await this.read([...wanted, ...this.unswept.splice(0, sweepSize)]);
    if (this.unswept.length === 0) {
      this.unswept = flows.filter(({ status }) => status === 'waiting').map(({ id }) => id);
    }
    return records.filter(
      ({ flow, assistants }) => wanted.includes(flow.id) || [flow, ...assistants].some(isBusy),
    );
  }

  async takeOnly(ids: number[]) {
    return (await this.read(ids)).records.filter(({ flow }) => ids.includes(flow.id));
  }

  private async read(ids: number[]) {
    const asked = [...new Set(ids)].map((id) => `a${id}:assistants(flowId:${id}){...A}`);
    const fragment = asked.length > 0 ? `fragment A on Assistant{${fields}}` : '';
    const data = await this.client.query(
      `{flows{${fields} provider{name} terminals{connected}}${asked.join('')}}${fragment}`,
    );
    const flows = parseResponse(listOf(flowRow), data.flows);
    const newestId = Math.max(...flows.map(({ id }) => id));
    const records = flows.map(
      (flow): FlowRecord => ({
        flow,
        isOvertaken: flow.id < newestId,
        assistants: parseResponse(listOf(assistantRow), data[`a${flow.id}`]),
        tasks: [],
        prompts: [],
        assistantLogs: [],
        messages: [],
      }),
    );
    return { flows, records };
  }
}
