import type { PlanContext } from '@/lib/background/actions/plan';
import type { Connection, Host } from '@/lib/background/backend';
import { EventStream } from '@/lib/background/http/event-stream';
import type { Session } from '@/lib/model/snapshot';
import { minute, second } from '@/lib/model/time';
import { clearPlan, repairPlan } from '../actions/repair';
import { Scene } from '../actions/scene';
import { skipPlan } from '../actions/skip';
import { stopPlan } from '../actions/stop';
import { Client } from '../client';
import { autoAcceptMs, windDownMs } from '../snapshot/runs';
import { discover } from './discovery';
import { isFreshStart, isMereOutput, parseEvent, type ServerEvent } from './events';
import { observeEvent } from './observations';
import { SnapshotBuilder } from './snapshot-builder';

/** Heartbeats come every 10 s. */
const silenceMs = 25 * second;

/** Follows one server by its event stream, and by requests alone while it has none. */
export class OpenCodeConnection implements Connection {
  private readonly client: Client;
  private readonly stream: EventStream<ServerEvent>;
  private readonly snapshots: SnapshotBuilder;
  /** What the core was last told of. Undefined after a failure, when only readings may ask. */
  private reported?: string[];
  private discoveredAt?: number;

  readonly plans: Connection['plans'] = {
    stop: (context) => stopPlan(this.scene(context), context.session),
    skip: (context) => skipPlan(this.scene(context), context.session),
    repair: (context) => repairPlan(this.scene(context)),
    clear: (context) => clearPlan(this.scene(context)),
  };

  readonly stopRequests: Connection['stopRequests'] = {
    paths: ['/session/*/abort*'],
    graceMs: windDownMs + second,
    match({ method, url }) {
      const sessionId = /^\/session\/([^/]+)\/abort$/.exec(url.pathname)?.[1];
      return method === 'POST' && sessionId ? { sessionId } : undefined;
    },
  };

  constructor(private readonly host: Host) {
    this.client = new Client(host.http);
    this.stream = new EventStream(host, {
      path: '/global/event',
      silenceMs,
      reopenAfterMs: 5 * second,
      parse: parseEvent,
      onEvents: (events) => this.hear(events),
    });
    this.snapshots = new SnapshotBuilder(this.client, () => this.stream.blindSince);
  }

  async poll(wanted: string[]) {
    try {
      await this.stream.open();
      const since = this.stream.blindSince === undefined ? 0 : Date.now();
      await this.snapshots.probe(wanted);
      const { sessions, used } = await this.snapshots.all(wanted, since);
      this.snapshots.keepOnly(used);
      this.remember(sessions);
      void this.discover(since);
      return sessions;
    } catch (error) {
      this.reported = undefined;
      throw error;
    }
  }

  read(id: string) {
    return this.snapshots.one(id, Date.now());
  }

  version() {
    return this.client.version();
  }

  private scene({ request, reread }: PlanContext) {
    return new Scene(request, this.client, this.snapshots.cache, reread);
  }

  private hear(events: ServerEvent[]) {
    const { cache, loads, loader } = this.snapshots;
    for (const event of events) {
      const { type, properties } = event;
      observeEvent(cache, event, Date.now());
      loads.hear(event);
      if (isFreshStart(event)) {
        loads.expireAll();
        this.discoveredAt = undefined;
      }
      if (type === 'message.removed' || type === 'message.part.removed')
        loader.expire(properties.sessionID);
      if (type === 'permission.asked') setTimeout(() => this.report(), autoAcceptMs);
      this.report(isMereOutput(event) ? 'output' : 'change');
    }
  }

  private report(kind: 'change' | 'output' = 'change') {
    this.host.update(async () => {
      const wanted = this.reported;
      if (!wanted) return [];
      const { sessions } = await this.snapshots.all(wanted, 0).catch((error) => {
        this.reported = undefined;
        throw error;
      });
      this.remember(sessions);
      return sessions;
    }, kind);
  }

  private remember(sessions: Session[]) {
    this.reported = sessions.filter(({ failure }) => !failure).map(({ id }) => id);
    // No event marks the end of the time that an aborted call is given to close.
    if (this.snapshots.isWindingDown()) setTimeout(() => this.report(), windDownMs);
  }

  private async discover(since: number) {
    const isDue =
      this.stream.blindSince !== undefined && Date.now() - (this.discoveredAt ?? 0) > minute;
    if (this.discoveredAt !== undefined && !isDue) return;
    this.discoveredAt = Date.now();
    await discover(this.client, this.snapshots.loader, since);
    this.report();
  }
}
