import * as v from 'valibot';
import { hasStatus, ServerError } from '@/lib/model/failure';
import { minute } from '@/lib/model/time';
import { detail } from '@/lib/watch/http/response';
import { graphqlError } from './errors';
import { words } from './rows';

/** v2.3 limits the size and cost of a request, to figures that are not known. */
const largestBatch = 40;
/** A refusal may have been a passing fault, and the server may be upgraded. */
export const rememberMs = 10 * minute;

export const graphqlResponse = v.object({
  data: v.nullish(v.record(v.string(), v.unknown())),
  errors: v.nullish(v.array(v.object({ message: words, path: detail(v.array(v.unknown())) })), []),
});

type Response = v.InferOutput<typeof graphqlResponse>;

/** One top-level field of a query. */
export interface Field {
  alias: string;
  /** Parts in square brackets only add detail, and are left out once the server lacks them. */
  text: string;
  /** What it takes to read it. From v2.2 on, a refusal doesn't say. */
  privilege: string;
}

/** One unknown field fails the whole query. */
const unknownFieldIn = (error: unknown) =>
  error instanceof ServerError ? error.body.match(/Cannot query field \\?"(\w+)/)?.[1] : undefined;

/** Sends queries in requests that the server accepts, and remembers for a while what it did not. */
export class Queries {
  private batchSize = largestBatch;
  private readonly unknownFields = new Set<string>();
  private refusedAt = 0;

  constructor(private readonly send: (query: string) => Promise<Response>) {}

  /** Gives a function that reads one field by its alias, and throws if that field failed. */
  async read(fields: Field[]) {
    if (Date.now() - this.refusedAt > rememberMs) {
      this.batchSize = largestBatch;
      this.unknownFields.clear();
    }
    const results = new Map<string, () => unknown>();
    let size = this.batchSize;
    while (true) {
      const batch = fields.filter(({ alias }) => !results.has(alias)).slice(0, size);
      if (batch.length === 0) return (alias: string) => results.get(alias)?.();
      const query = this.write(batch);
      const response = await this.sendOrRefusal(query);
      if (response instanceof ServerError) {
        this.refusedAt = Date.now();
        const unknown = unknownFieldIn(response);
        if (unknown) this.unknownFields.add(unknown);
        else size = Math.ceil(batch.length / 2);
        if (unknown ? this.write(batch) === query : batch.length === 1) throw response;
        continue;
      }
      this.batchSize = Math.min(this.batchSize, size);
      for (const field of answeredIn(response, batch)) {
        results.set(field.alias, () => fieldOf(response, field));
      }
    }
  }

  private write(batch: Field[]) {
    const isKnown = (part: string) => !part.split(/\W/).some((it) => this.unknownFields.has(it));
    const all = batch.map(({ alias, text }) => `${alias}:${text}`).join('');
    return `{${all.replace(/\[(.*?)\]/g, (_, part) => (isKnown(part) ? part : ''))}}`;
  }

  /** A request that is refused as a whole may pass in another form. Other errors are thrown. */
  private async sendOrRefusal(query: string) {
    try {
      const response = await this.send(query);
      const [error] = response.errors;
      return error && !error.path && !response.data ? graphqlError(error.message, '') : response;
    } catch (error) {
      if (error instanceof ServerError && hasStatus(error, 400, 413, 414, 422)) return error;
      throw error;
    }
  }
}

/** A field that fails and may not be null takes all the data with it. The others are asked again. */
function answeredIn({ data, errors }: Response, batch: Field[]) {
  const failed = batch.filter(({ alias }) => errors.some(({ path }) => path?.[0] === alias));
  return data || failed.length === 0 ? batch : failed;
}

/** An empty list is null. So is one that failed, so an error that names no field spoils them all. */
function fieldOf({ data, errors }: Response, { alias, privilege }: Field) {
  const value = data?.[alias];
  const error = errors.find(({ path }) => (path ? path[0] === alias : !value));
  if (error) throw graphqlError(error.message, privilege);
  if (value !== undefined) return value;
  throw new ServerError({ cause: 'not-understood', detail: `no ${alias}` });
}
