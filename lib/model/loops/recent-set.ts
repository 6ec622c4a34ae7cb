/** A set that forgets what it has not met for a while. */
export class RecentSet {
  private newer = new Set<string>();
  private older = new Set<string>();

  /** It holds at least the last `kept` values, and at most twice as many. */
  constructor(private readonly kept: number) {}

  /** Returns whether it was new. */
  add(value: string) {
    const isNew = !this.newer.has(value) && !this.older.has(value);
    if (this.newer.size >= this.kept) [this.older, this.newer] = [this.newer, new Set()];
    this.newer.add(value);
    return isNew;
  }
}
