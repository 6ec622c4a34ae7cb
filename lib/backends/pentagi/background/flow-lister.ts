import * as v from 'valibot';
import { logFailure } from '@/lib/platform/log';
import { parseResponse } from '@/lib/watch/http/response';
import type { Client } from './client';
import { type Field, rememberMs } from './graphql';
import {
  assistantRow,
  type FlowRecord,
  flowRow,
  isActive,
  listOf,
  usageFields,
  usageRow,
} from './rows';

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

const usageOf = (id: number): Field => ({
  alias: `u${id}`,
  text: `usageStatsByFlow(flowId:${id}){${Object.keys(usageFields).join(' ')}}`,
  privilege: 'usage.view',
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
  private active: number[] = [];
  private lacksUsageUntil = 0;

  constructor(private readonly client: Client) {}

  /**
   * A flow's status says nothing of its assistants, and no query lists them across flows, so each
   * poll also looks into a few more open flows. A finished flow has none that runs.
   */
  async sweep(wanted: number[], shown: number[]) {
    const open = wanted.filter((id) => !this.finished.has(id));
    const swept = this.unswept.splice(0, sweepSize);
    const listing = await this.list([...open, ...shown, ...swept], [...this.active, ...shown]);
    this.active = listing.records.filter(isActive).map(({ flow }) => flow.id);
    const idsIn = (status: string) =>
      listing.records.filter(({ flow }) => flow.status === status).map(({ flow }) => flow.id);
    if (this.unswept.length === 0) this.unswept = idsIn('waiting');
    this.finished = new Set(idsIn('finished'));
    return listing;
  }

  /** `metered` are the flows whose usage is wanted. */
  async list(ids: number[], metered = ids): Promise<Listing> {
    const usages = new Set(Date.now() < this.lacksUsageUntil ? [] : metered);
    const field = await this.client.query([
      flows,
      ...[...new Set(ids)].map(assistantsOf),
      ...[...usages].map(usageOf),
    ]);
    const rows = parseResponse(listOf(v.looseObject({ id: v.number() })), field('flows'));

    const listing: Listing = { records: [], errors: new Map() };
    for (const row of rows) {
      try {
        listing.records.push({
          flow: parseResponse(flowRow, row),
          assistants: parseResponse(listOf(assistantRow), field(`a${row.id}`) ?? null),
          usage: usages.has(row.id) ? this.readUsage(() => field(`u${row.id}`)) : undefined,
          pages: {},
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

  /** A field that fails may cost the poll a second request, so it is left out for a while. */
  private readUsage(read: () => unknown) {
    try {
      return parseResponse(usageRow, read());
    } catch (error) {
      logFailure('usage', error);
      this.lacksUsageUntil = Date.now() + rememberMs;
      return undefined;
    }
  }
}
