import type { FlowRecord } from './rows';

/** Differs whenever the value may. Falsy for a flow that needs no value. */
type Signature = unknown[] | false | undefined;

/** Keeps one value for each flow until its signature changes. */
export class FlowCache<Value> {
  private readonly known = new Map<number, { signature: string; value: Value }>();

  constructor(
    private readonly signatureOf: (record: FlowRecord) => Signature,
    /** A flow that gets no value is read again next time. */
    private readonly read: (records: FlowRecord[]) => Promise<Map<FlowRecord, Value | undefined>>,
  ) {}

  /** Reads all that changed at once. Flows that have failed already are skipped. */
  async get(records: FlowRecord[]) {
    const values = new Map<FlowRecord, Value>();
    const changed = new Map<FlowRecord, string>();
    for (const record of records) {
      const parts = !record.error && this.signatureOf(record);
      if (!parts) continue;
      const signature = JSON.stringify(parts);
      const known = this.known.get(record.flow.id);
      if (known?.signature === signature) values.set(record, known.value);
      else changed.set(record, signature);
    }

    const fresh = await this.read([...changed.keys()]);
    for (const [record, signature] of changed) {
      const value = fresh.get(record);
      if (value === undefined) continue;
      this.known.set(record.flow.id, { signature, value });
      values.set(record, value);
    }
    return values;
  }

  forget(flowId: number) {
    this.known.delete(flowId);
  }
}
