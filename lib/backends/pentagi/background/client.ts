import * as v from 'valibot';
import { hasCause } from '@/lib/model/failure';
import type { HttpClient, RequestOptions } from '@/lib/watch/http/http-client';
import { detail, parseResponse } from '@/lib/watch/http/response';
import { explainRefusal, graphqlError } from './errors';
import { type Field, graphqlResponse, Queries, rememberMs } from './graphql';
import { assistantLogRow, callRow, messageRow, type Page } from './rows';

/** Proxies commonly refuse request lines above 8 KB. */
const longestUrl = 7000;
const largestPage = 1000;

/** Each field must equal one of its values. */
type Filters = Record<string, (string | number)[]>;

interface Mutation {
  query: string;
  privilege: string;
}

/** PentAGI's two APIs. */
export class Client {
  private lacksCallsUntil = 0;
  private readonly queries = new Queries((query) => {
    const path = `/graphql?${new URLSearchParams({ query })}`;
    // A GET where it fits: it carries no Origin header, which a default install would refuse.
    return path.length < longestUrl
      ? this.request(path, graphqlResponse, 'flows.view')
      : this.request('/graphql', graphqlResponse, 'flows.view', { json: { query }, isSafe: true });
  });

  constructor(private readonly http: HttpClient) {}

  query(fields: Field[]) {
    return this.queries.read(fields);
  }

  /** Not on v2.0.0, nor without `settings.view`. */
  async version() {
    const text = 'settings{version}';
    const field = await this.query([{ alias: 'settings', text, privilege: 'settings.view' }]);
    return parseResponse(v.object({ version: v.string() }), field('settings')).version;
  }

  async mutate({ query, privilege }: Mutation, variables: object, signal: AbortSignal) {
    const options = { json: { query, variables }, signal };
    const { data, errors } = await this.request('/graphql', graphqlResponse, privilege, options);
    if (errors[0]) throw graphqlError(errors[0].message, privilege);
    return data;
  }

  /** Through REST, because GraphQL's `stopFlow` blocks every user's changes while it waits. */
  stopFlow(flowId: string, signal: AbortSignal) {
    const options = { method: 'PUT', json: { action: 'stop' }, signal };
    return this.request(`/flows/${encodeURIComponent(flowId)}`, v.unknown(), 'flows.edit', options);
  }

  /** Undefined before v2.1.0, where the route is unknown and redirects to the page. */
  async calls(filters: Filters, size = largestPage) {
    if (Date.now() < this.lacksCallsUntil) return undefined;
    try {
      return await this.list('toolcalls', callRow, filters, size);
    } catch (error) {
      if (!hasCause(error, 'redirected')) throw error;
      this.lacksCallsUntil = Date.now() + rememberMs;
      return undefined;
    }
  }

  messages(filters: Filters, size = largestPage) {
    return this.list('msglogs', messageRow, filters, size);
  }

  assistantLogs(filters: Filters, size: number) {
    return this.list('assistantlogs', assistantLogRow, filters, size);
  }

  /** The newest rows of all flows that pass the filters. */
  private async list<Row extends v.GenericSchema>(
    name: string,
    row: Row,
    filters: Filters,
    size: number,
  ): Promise<Page<v.InferOutput<Row>>> {
    // The server would take an empty list for no filter at all.
    if (Object.values(filters).some(({ length }) => length === 0)) {
      return { rows: [], isWhole: true };
    }
    const pageSize = Math.min(size, largestPage);
    const query = new URLSearchParams({ page: '1', type: 'init', pageSize: String(pageSize) });
    for (const [field, value] of Object.entries(filters)) {
      query.append('filters[]', JSON.stringify({ field, operator: 'in', value }));
    }
    const schema = v.object({ data: v.looseObject({ total: detail(v.number()) }) });
    const { data } = await this.request(`/${name}/?${query}`, schema, `${name}.view`);
    const rows = parseResponse(v.array(row), data[name]);
    return {
      rows,
      isWhole: data.total === undefined ? rows.length < pageSize : rows.length >= data.total,
    };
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
