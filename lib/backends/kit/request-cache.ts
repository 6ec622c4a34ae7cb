interface Load {
  startedAt: number;
  done: Promise<void>;
  hasFailed?: boolean;
}

/** Shares requests, and keeps a response from undoing a newer one or the events that overtook it. */
export class RequestCache<Event> {
  private readonly latest = new Map<string, Load>();
  /** For each request that is out, the events that have arrived since it was sent. */
  private readonly overtaking = new Set<Event[]>();

  constructor(private readonly apply: (event: Event) => void) {}

  onEvent(event: Event) {
    this.apply(event);
    for (const events of this.overtaking) events.push(event);
  }

  startedAt(key: string) {
    return this.latest.get(key)?.startedAt ?? 0;
  }

  expire(key: string) {
    this.latest.delete(key);
  }

  /** Until then a failure is shared too, so that a busy stream doesn't retry it at every event. */
  expireFailed() {
    for (const [key, { hasFailed }] of this.latest) if (hasFailed) this.expire(key);
  }

  expireAll() {
    this.latest.clear();
  }

  /** Makes the request, unless one for the same `key` began at `since` or later. */
  load<Result>(
    key: string,
    since: number,
    request: () => Promise<Result>,
    store: (result: Result) => void,
  ) {
    const known = this.latest.get(key);
    if (known && known.startedAt >= since) return known.done;

    const missed: Event[] = [];
    this.overtaking.add(missed);
    const onResponse = async (result: Result) => {
      const newest = this.latest.get(key) ?? load;
      if (newest !== load) return newest.done;
      store(result);
      for (const event of missed) this.apply(event);
    };
    const onError = (error: unknown) => {
      load.hasFailed = true;
      throw error;
    };
    const done: Promise<void> = request()
      .then(onResponse, onError)
      .finally(() => this.overtaking.delete(missed));
    const load: Load = { startedAt: Date.now(), done };
    this.latest.set(key, load);
    return done;
  }
}
