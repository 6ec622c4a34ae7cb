const capacity = 2000;

/** Keeps something of each flow until its signature changes, and reads all that changed at once. */
export class Memo<Value> {
  private readonly known = new Map<number, { signature: string; value: Value }>();

  /**
   * `signatureOf` gives a falsy value for a flow that needs none. `read` gives a function that
   * picks out one flow's share; where that is undefined, the flow is asked about again next time.
   */
  async update<Item extends { flow: { id: number } }>(
    items: Item[],
    signatureOf: (item: Item) => unknown[] | false | undefined,
    read: (changed: Item[]) => Promise<(item: Item) => Value | undefined>,
  ) {
    const values = new Map<number, Value>();
    const changed = new Map<Item, string>();
    for (const item of items) {
      const parts = signatureOf(item);
      if (!parts) continue;
      const signature = JSON.stringify(parts);
      const known = this.known.get(item.flow.id);
      if (known?.signature === signature) values.set(item.flow.id, known.value);
      else changed.set(item, signature);
    }
    if (changed.size === 0) return values;

    const shareOf = await read([...changed.keys()]);
    if (this.known.size > capacity) this.known.clear();
    for (const [item, signature] of changed) {
      const value = shareOf(item);
      if (value === undefined) continue;
      this.known.set(item.flow.id, { signature, value });
      values.set(item.flow.id, value);
    }
    return values;
  }
}
