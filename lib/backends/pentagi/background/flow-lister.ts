import * as v from 'valibot';
import { parseResponse } from '@/lib/watch/http/response';
import type { Client } from './client';
import type { Field } from './graphql';
import { assistantRow, type FlowRecord, flowRow, listOf } from './rows';

const sweepSize = 20;
const fields = 'id status updatedAt [title]';

const flows: Field = {
  alias: 'flows',
  text: `flows{${fields} [provider{name}] [terminals{name connected}]}`,
  privilege: 'flows.view',
};

const assistantsOf = (id: number): Field => ({
  alias: `a${id}`,
  text: `assistants(flowId:${id}){${fields}}`,
  privilege: 'assistants.view',
});

export interface Listing {
  /** Every flow that was understood. Only those that were asked about have their assistants. */
  records: FlowRecord[];
  /** By id, why each of the others was not. */
  errors: Map<number, unknown>;
}

/** The one query of every poll: all flows, and the assistants of those that matter. */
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
    const field = await this.client.query([flows, ...[...new Set(ids)].map(assistantsOf)]);
    const rows = parseResponse(listOf(v.looseObject({ id: v.number() })), field('flows'));

    const listing: Listing = { records: [], errors: new Map() };
    for (const row of rows) {
      try {
        listing.records.push({
          flow: parseResponse(flowRow, row),
          assistants: parseResponse(listOf(assistantRow), field(`a${row.id}`) ?? null),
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
