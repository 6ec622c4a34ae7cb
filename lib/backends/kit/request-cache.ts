interface Attempt {
  startedAt: number;
  done: Promise<void>;
  /** The cache's counts when it was sent, and when it failed. */
  epoch: number;
  failedInRound?: number;
}

/** Shares requests, and keeps a response from undoing a newer one or the events that overtook it. */
export class RequestCache<Event> {
  private epoch = 0;
  private round = 0;
  /** For each request that is out, the events that have arrived since it was sent. */
  private readonly overtaking = new Set<Event[]>();

  /** `apply` is called again for an event that overtook a response. */
  constructor(private readonly apply: (event: Event) => void) {}

  onEvent(event: Event) {
    this.apply(event);
    for (const events of this.overtaking) events.push(event);
  }

  /** Until then a failure is shared too, so that a busy stream doesn't retry it at every event. */
  expireFailed() {
    this.round++;
  }

  expireAll() {
    this.epoch++;
  }

  /** One thing that can be asked for, and what to do with the answer. */
  resource<Result>(request: () => Promise<Result>, store: (result: Result) => unknown) {
    let latest: Attempt | undefined;
    const valid = () =>
      latest?.epoch === this.epoch && (latest.failedInRound ?? this.round) === this.round
        ? latest
        : undefined;

    const send = () => {
      const missed: Event[] = [];
      this.overtaking.add(missed);
      const onResponse = async (result: Result) => {
        const newest = valid() ?? attempt;
        if (newest !== attempt) return newest.done;
        store(result);
        for (const event of missed) this.apply(event);
      };
      const onError = (error: unknown) => {
        attempt.failedInRound = this.round;
        throw error;
      };
      const done: Promise<void> = request()
        .then(onResponse, onError)
        .finally(() => this.overtaking.delete(missed));
      const attempt: Attempt = { startedAt: Date.now(), done, epoch: this.epoch };
      latest = attempt;
      return done;
    };

    return {
      /** Makes the request, unless one that still counts began at `since` or later. */
      load(since = 0) {
        const known = valid();
        return known && known.startedAt >= since ? known.done : send();
      },
      startedAt: () => valid()?.startedAt ?? 0,
      expire() {
        latest = undefined;
      },
    };
  }
}
