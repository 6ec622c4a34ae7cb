/** What a backend keeps for each session, from its first reading until no poll names it. */
export class Trackers<Tracker> extends Map<string, Tracker> {
  constructor(
    private readonly create: (id: string) => Tracker,
    private readonly onForget?: (id: string, tracker: Tracker) => void,
  ) {
    super();
  }

  of(id: string) {
    const tracker = this.get(id) ?? this.create(id);
    this.set(id, tracker);
    return tracker;
  }

  forget(id: string) {
    const tracker = this.get(id);
    this.delete(id);
    if (tracker) this.onForget?.(id, tracker);
  }

  keepOnly(ids: Iterable<string>, isAlsoKept?: (tracker: Tracker) => unknown) {
    const kept = new Set(ids);
    for (const [id, tracker] of this) if (!kept.has(id) && !isAlsoKept?.(tracker)) this.forget(id);
  }
}
