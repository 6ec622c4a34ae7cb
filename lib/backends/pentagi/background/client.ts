import * as v from 'valibot';
import type { HttpClient, RequestOptions } from '@/lib/background/http/http-client';
import { parseResponse } from '@/lib/background/http/response';
import { explainRefusal, graphqlError } from './errors';
import { callRow, listOf, logRow } from './rows';

/** Proxies commonly refuse request lines above 8 KB. */
const longestUrl = 7000;
const largestPage = 1000;

const graphqlResponse = v.object({
  data: v.nullish(v.record(v.string(), v.unknown())),
  errors: listOf(v.object({ message: v.string(), path: listOf(v.unknown()) })),
});

/** Each field must equal one of its values. */
type Filters = Record<string, (string | number)[]>;

/** PentAGI's two APIs. */
export class Client {
  constructor(private readonly http: HttpClient) {}

  /** Gives a function that reads one top-level field, and throws if that field failed. */
  async query(query: string) {
    const path = `/graphql?${new URLSearchParams({ query })}`;
    // A GET where it fits: it carries no Origin header, which a default install would refuse.
    const { data, errors } = await (path.length < longestUrl
      ? this.request(path, graphqlResponse, 'flows.view')
      : this.request('/graphql', graphqlResponse, 'flows.view', { json: { query }, isSafe: true }));
    if (!data) throw graphqlError(errors[0]?.message ?? 'no data');
    return (name: string) => {
      const error = errors.find(({ path }) => path[0] === name);
      if (error) throw graphqlError(error.message);
      return data[name];
    };
  }

  async mutate(query: string, variables: object, signal: AbortSignal) {
    const options = { json: { query, variables }, signal };
    const { data, errors } = await this.request('/graphql', graphqlResponse, 'flows.edit', options);
    if (errors[0]) throw graphqlError(errors[0].message);
    return data;
  }

  /** Through REST, because GraphQL's `stopFlow` blocks every user's changes while it waits. */
  stopFlow(flowId: string, signal: AbortSignal) {
    const options = { method: 'PUT', json: { action: 'stop' }, signal };
    const schema = v.object({ status: v.literal('success') });
    return this.request(`/flows/${encodeURIComponent(flowId)}`, schema, 'flows.edit', options);
  }

  calls(filters: Filters, size = largestPage) {
    return this.list('toolcalls', callRow, filters, size);
  }

  logs(name: 'msglogs' | 'assistantlogs', filters: Filters, size = largestPage) {
    return this.list(name, logRow, filters, size);
  }

  /** The newest rows of all flows that pass the filters. */
  private async list<Row extends v.GenericSchema>(
    name: string,
    row: Row,
    filters: Filters,
    size: number,
  ): Promise<{ rows: v.InferOutput<Row>[]; isWhole: boolean }> {
    // The server would take an empty list for no filter at all.
    if (Object.values(filters).some(({ length }) => length === 0)) {
      return { rows: [], isWhole: true };
    }
    const pageSize = String(Math.min(size, largestPage));
    const query = new URLSearchParams({ page: '1', type: 'init', pageSize });
    for (const [field, value] of Object.entries(filters)) {
      query.append('filters[]', JSON.stringify({ field, operator: 'in', value }));
    }
    const schema = v.object({ data: v.looseObject({ total: v.number() }) });
    const { data } = await this.request(`/${name}/?${query}`, schema, `${name}.view`);
    const rows = parseResponse(v.array(row), data[name]);
    return { rows, isWhole: rows.length >= data.total };
  }

  private request<Schema extends v.GenericSchema>(
    path: string,
    schema: Schema,
    privilege: string,
    options?: RequestOptions,
  ) {
    return this.http.request(`/api/v1${path}`, schema, options).catch((error) => {
      throw explainRefusal(error, privilege);
    });
  }
}
