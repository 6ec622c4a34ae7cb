import type { Session } from '../../../session/snapshot';
import type { Order } from '../../../stop/plan';
import { minute, second } from '../../../time';
import type { Connection, Host } from '../../types';
import { Client } from '../client';
import { planFor } from '../orders/plans';
import { Scene } from '../orders/scene';
import { autoAcceptMs, windDownMs } from '../snapshot/runs';
import { discover } from './discovery';
import { isFreshStart, isMereOutput, type ServerEvent } from './events';
import { Feed } from './feed';
import { noteSigns } from './signs';
import { Survey } from './survey';

// How long news may wait, so that a burst of events makes one report.
const changeDelayMs = 100;
const outputDelayMs = 2 * second;

/** Follows one server by its event stream, and by requests alone while it has none. */
export class OpenCodeConnection implements Connection {
  private readonly client: Client;
  private readonly feed: Feed;
  private readonly survey: Survey;
  /** What the core was last told of. Undefined after a failure, when only readings may ask. */
  private reported?: string[];
  private readonly pendingDelays = new Set<number>();
  private discoveredAt?: number;

  constructor(private readonly host: Host) {
    const startedAt = Date.now();
    this.client = new Client(host.server);
    this.feed = new Feed(host, (events) => this.hear(events));
    this.survey = new Survey(this.client, () =>
      this.feed.isLive ? undefined : (this.feed.heardAt ?? startedAt),
    );
  }

  async read(wanted: string[]) {
    try {
      await this.feed.open();
      const since = this.feed.isLive ? 0 : Date.now();
      await this.survey.probe(wanted);
      const { sessions, used } = await this.survey.all(wanted, since);
      this.survey.keepOnly(used);
      this.remember(sessions);
      void this.discover(since);
      return sessions;
    } catch (error) {
      this.reported = undefined;
      throw error;
    }
  }

  readFresh(id: string) {
    return this.survey.one(id, Date.now());
  }

  plan(order: Order, session: Session) {
    const { client, survey, host } = this;
    const reread = async () => host.update([await this.readFresh(order.sessionId)]);
    return planFor(new Scene(order, client, survey.mirror, reread), session);
  }

  version() {
    return this.client.version();
  }

  private hear(events: ServerEvent[]) {
    const { mirror, loads, loader } = this.survey;
    for (const event of events) {
      const { type, properties } = event;
      noteSigns(mirror, event, Date.now());
      loads.hear(event);
      if (isFreshStart(event)) {
        loads.expireAll();
        this.discoveredAt = undefined;
      }
      if (type === 'message.removed' || type === 'message.part.removed')
        loader.expire(properties.sessionID);
      if (type === 'permission.asked') setTimeout(() => this.reportIn(changeDelayMs), autoAcceptMs);
      this.reportIn(isMereOutput(event) ? outputDelayMs : changeDelayMs);
    }
  }

  private reportIn(ms: number) {
    if (this.pendingDelays.has(ms)) return;
    this.pendingDelays.add(ms);
    setTimeout(() => {
      this.pendingDelays.delete(ms);
      void this.report();
    }, ms);
  }

  private async report() {
    if (!this.reported || this.host.signal.aborted) return;
    try {
      const { sessions } = await this.survey.all(this.reported, 0);
      this.remember(sessions);
      this.host.update(sessions);
    } catch {
      this.reported = undefined;
      this.host.readSoon();
    }
  }

  private remember(sessions: Session[]) {
    this.reported = sessions.filter(({ trouble }) => !trouble).map(({ id }) => id);
    // No event marks the end of the time that an aborted call is given to close.
    if (this.survey.isWindingDown()) this.reportIn(windDownMs);
  }

  private async discover(since: number) {
    const isDue = !this.feed.isLive && Date.now() - (this.discoveredAt ?? 0) > minute;
    if (this.discoveredAt !== undefined && !isDue) return;
    this.discoveredAt = Date.now();
    await discover(this.client, this.survey.loader, since);
    await this.report();
  }
}
