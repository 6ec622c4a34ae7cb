import { hasCause, hasStatus } from '@/lib/model/failure';
import { logFailure } from '@/lib/platform/log';
import type { Client } from './client';
import { type Part, parts } from './parts';
import type { FlowRecord, Page, Rows } from './rows';

/** Enough to find one bad flow among 256. */
const mostSplits = 8;
/** As many ids as fit in a URL. */
const largestBatch = 500;

/** One invalid row fails a whole list. */
const mayBeOneRow = (error: unknown) =>
  hasCause(error, 'server-error', 'not-understood', 'too-large') &&
  !hasStatus(error, 502, 503, 504);

const allButAsks = (Object.keys(parts) as (keyof Rows)[]).filter((name) => name !== 'asks');

type Row = { flow_id: number };

/** Fills in listed flows, and keeps each part of each until it may have changed. */
export class Reader {
  private readonly kept = new Map<string, Page<Row> & { key: string; readAt: number }>();

  constructor(private readonly client: Client) {}

  /** A flow that can't be read gets an `error`. It throws only what concerns the whole server. */
  async fill(records: FlowRecord[], names: (keyof Rows)[] = allButAsks) {
    for (const name of names) {
      const part = parts[name] as Part<Row>;
      const outdated = records.filter((it) => !it.error && part.key(it) && !this.reuse(name, it));
      const isAlone = ({ isShown }: FlowRecord) => part.isAlone && isShown;
      const together = outdated.filter((it) => !isAlone(it));
      while (together.length > 0) await this.read(name, together.splice(0, largestBatch));
      for (const record of outdated.filter(isAlone)) await this.read(name, [record]);
    }
  }

  private reuse(name: keyof Rows, record: FlowRecord) {
    const { key, keepMs } = parts[name] as Part<Row>;
    const page = this.kept.get(`${name} ${record.flow.id}`);
    if (page?.key !== JSON.stringify(key(record))) return false;
    if (keepMs && Date.now() - page.readAt >= keepMs(record, page.rows)) return false;
    Object.assign(record, { [name]: page.rows }).pages[name] = page;
    return true;
  }

  /** Halves a batch that fails, to find the flows at fault. */
  private async read(name: keyof Rows, records: FlowRecord[]) {
    const { key, isRequired, read } = parts[name] as Part<Row>;
    const batches = [records];
    for (const batch of batches) {
      try {
        const readAt = Date.now();
        const all = await read(
          this.client,
          batch.map(({ flow }) => flow.id),
          batch,
        );
        for (const record of all ? batch : []) {
          const rows = all?.rows.filter((row) => row.flow_id === record.flow.id) ?? [];
          const page = { rows, isWhole: !!all?.isWhole, readAt, key: JSON.stringify(key(record)) };
          this.kept.set(`${name} ${record.flow.id}`, page);
          Object.assign(record, { [name]: rows }).pages[name] = page;
        }
      } catch (error) {
        const failed = batch.filter((record) => isRequired?.(record));
        if (failed.length === 0) logFailure('optional read', error);
        else if (!mayBeOneRow(error) && !hasCause(error, 'refused')) throw error;
        else if (mayBeOneRow(error) && batch.length > 1 && batches.length < 2 * mostSplits) {
          const half = Math.ceil(batch.length / 2);
          batches.push(batch.slice(0, half), batch.slice(half));
        } else for (const record of failed) record.error = error;
      }
    }
  }
}
