import { hasCause, hasStatus } from '@/lib/model/failure';
import { logFailure } from '@/lib/platform/log';
import type { FlowRecord } from './rows';

/** Enough to find one bad flow among 256. */
const mostSplits = 8;

/** Makes one request for all of `records`, and gives a function that picks out a flow's share. */
export type BatchRead<Value> = (records: FlowRecord[]) => Promise<(record: FlowRecord) => Value>;

/** One invalid row fails a whole list. */
const mayBeOneRow = (error: unknown) =>
  hasCause(error, 'server-error', 'not-understood', 'too-large') &&
  !hasStatus(error, 502, 503, 504);

/**
 * Reads in one request, and halves a batch that fails to find the flows at fault. Those get an
 * `error`. It throws only what concerns the whole server.
 */
export async function readInBatch<Value>(all: FlowRecord[], read: BatchRead<Value>) {
  const values = new Map<FlowRecord, Value>();
  const batches = all.length > 0 ? [all] : [];
  for (const batch of batches) {
    try {
      const shareOf = await read(batch);
      for (const record of batch) values.set(record, shareOf(record));
    } catch (error) {
      if (!mayBeOneRow(error) && !hasCause(error, 'refused')) throw error;
      if (mayBeOneRow(error) && batch.length > 1 && batches.length < 2 * mostSplits) {
        const half = Math.ceil(batch.length / 2);
        batches.push(batch.slice(0, half), batch.slice(half));
      } else for (const record of batch) record.error = error;
    }
  }
  return values;
}

/** For what only adds detail: a failure leaves it out, and changes nothing else. */
export async function readOptional<Value>(records: FlowRecord[], read: BatchRead<Value>) {
  try {
    const shareOf = records.length > 0 ? await read(records) : undefined;
    return new Map(shareOf && records.map((record) => [record, shareOf(record)]));
  } catch (error) {
    logFailure('optional read', error);
    return new Map<FlowRecord, Value>();
  }
}
