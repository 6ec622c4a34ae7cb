import * as v from 'valibot';
import { parseResponse } from '@/lib/background/http/response';
import type { Client } from './client';
import { assistantRow, type FlowRecord, flowRow, listOf } from './rows';

const sweepSize = 20;
const fields = 'id status title updatedAt';

export interface Listing {
  /** Every flow that was understood. Only those that were asked about have their assistants. */
  records: FlowRecord[];
  /** By id, why each of the others was not. */
  errors: Map<number, unknown>;
}

/** The one request of every poll: all flows, and the assistants of those that matter. */
export class FlowLister {
  private unswept: number[] = [];
  private finished = new Set<number>();

  constructor(private readonly client: Client) {}

  /**
   * A flow's status says nothing of its assistants, and no query lists them across flows, so each
   * poll also looks into a few more open flows. A finished flow has none that runs.
   */
  async sweep(wanted: number[], shown: number[]) {
    const open = wanted.filter((id) => !this.finished.has(id));
    const listing = await this.list([...open, ...shown, ...this.unswept.splice(0, sweepSize)]);
    const idsIn = (status: string) =>
      listing.records.filter(({ flow }) => flow.status === status).map(({ flow }) => flow.id);
    if (this.unswept.length === 0) this.unswept = idsIn('waiting');
    this.finished = new Set(idsIn('finished'));
    return listing;
  }

  async list(ids: number[]): Promise<Listing> {
    const aliases = [...new Set(ids)].map((id) => `a${id}:assistants(flowId:${id}){...A}`);
    const fragment = aliases.length > 0 ? `fragment A on Assistant{${fields}}` : '';
    const field = await this.client.query(
      `{flows{${fields} provider{name} terminals{connected}}${aliases.join('')}}${fragment}`,
    );
    const rows = parseResponse(listOf(v.looseObject({ id: v.number() })), field('flows'));
    const newestId = Math.max(...rows.map(({ id }) => id));

    const listing: Listing = { records: [], errors: new Map() };
    for (const row of rows) {
      try {
        listing.records.push({
          flow: parseResponse(flowRow, row),
          assistants: parseResponse(listOf(assistantRow), field(`a${row.id}`)),
          isOvertaken: row.id < newestId,
          tasks: [],
          prompts: [],
          assistantLogs: [],
          messages: [],
        });
      } catch (error) {
        listing.errors.set(row.id, error);
      }
    }
    return listing;
  }
}
