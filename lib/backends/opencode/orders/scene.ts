import type { Order } from '../../../stop/plan';
import type { Client } from '../client';
import { Runs } from '../snapshot/runs';
import type { Mirror } from '../watch/mirror';

/** What a plan works with. The ladder's readings keep `mirror` fresh for the order's session. */
export class Scene {
  constructor(
    readonly order: Order,
    readonly client: Client,
    private readonly mirror: Mirror,
    /** Reads the session again, and tells the core. */
    readonly reread: () => Promise<void>,
  ) {}

  get runs() {
    return new Runs(this.mirror);
  }

  get session() {
    return this.mirror.sessions.get(this.order.sessionId);
  }
}
