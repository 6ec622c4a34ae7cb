import type { ActionRequest } from '@/lib/model/action';
import type { Client } from '../client';
import { Runs } from '../snapshot/runs';
import type { Cache } from '../watch/cache';

/** What a plan works with. The ladder's readings keep `cache` fresh for the order's session. */
export class Scene {
  constructor(
    readonly request: ActionRequest,
    readonly client: Client,
    private readonly cache: Cache,
    /** Reads the session again, and tells the core. */
    readonly reread: () => Promise<unknown>,
  ) {}

  get runs() {
    return new Runs(this.cache);
  }

  get session() {
    return this.cache.sessions.get(this.request.sessionId);
  }
}
