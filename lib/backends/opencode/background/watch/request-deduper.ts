import type { ServerEvent } from './events';

interface Load {
  startedAt: number;
  done: Promise<void>;
}

/** Shares requests, and keeps an answer from undoing a newer one or the events that overtook it. */
export class RequestDeduper {
  private readonly latest = new Map<string, Load>();
  /** For each request that is out, the events that have arrived since it was sent. */
  private readonly overtaking = new Set<ServerEvent[]>();

  constructor(private readonly apply: (event: ServerEvent) => void) {}

  hear(event: ServerEvent) {
    this.apply(event);
    for (const events of this.overtaking) events.push(event);
  }

  startedAt(key: string) {
    return this.latest.get(key)?.startedAt ?? 0;
  }

  expire(key: string) {
    this.latest.delete(key);
  }

  expireAll() {
    this.latest.clear();
  }

  /** Makes the request, unless one for the same `key` began at `since` or later. */
  load<Answer>(
    key: string,
    since: number,
    request: () => Promise<Answer>,
    store: (answer: Answer) => void,
  ) {
    const known = this.latest.get(key);
    if (known && known.startedAt >= since) return known.done;

    const missed: ServerEvent[] = [];
    this.overtaking.add(missed);
    const answered = async (answer: Answer) => {
      const newest = this.latest.get(key) ?? load;
      if (newest !== load) return newest.done;
      store(answer);
      for (const event of missed) this.apply(event);
    };
    const failed = (error: unknown) => {
      if (this.latest.get(key) === load) this.expire(key);
      throw error;
    };
    const done: Promise<void> = request()
      .then(answered, failed)
      .finally(() => this.overtaking.delete(missed));
    const load: Load = { startedAt: Date.now(), done };
    this.latest.set(key, load);
    return done;
  }
}
