import type { Session } from '../../session/snapshot';
import type { Order, Plan } from '../../stop/plan';
import type { Server } from '../../transport/server';
import type { Connection } from '../types';
import { Census } from './census';
import { Client } from './client';
import { Reader } from './reader';
import { remedyPlan } from './remedies';
import type { FlowRecord } from './rows';
import { deletedSession, toSession } from './session';
import { stopPlan } from './stop';

/** Ids come from the page, and are written into queries. */
const toIds = (ids: string[]) => ids.filter((id) => /^\d{1,15}$/.test(id)).map(Number);

export class PentagiConnection implements Connection {
  private readonly client: Client;
  private readonly census: Census;
  private readonly reader: Reader;
  /** For each never-started flow, the one that was made in its place. */
  private readonly successors = new Map<number, number>();

  /** A flow that asks is `waiting`, like any idle one, so a census alone would lose it. */
  private asking: string[] = [];
  /** The app stays on a deleted flow's page, where the receipt must still be seen. */
  private readonly deleted = new Set<string>();

  constructor(private readonly server: Server) {
    this.client = new Client(server);
    this.census = new Census(this.client);
    this.reader = new Reader(this.client);
  }

  async read(wanted: string[], shown: string[] = []) {
    const records = await this.census.take(this.withSuccessors(toIds([...wanted, ...this.asking])));
    const sessions = await this.describe(records, toIds(shown));
    this.asking = sessions.filter(({ actors }) => actors[0].question).map(({ id }) => id);
    return [...sessions, ...shown.filter((id) => this.deleted.has(id)).map(deletedSession)];
  }

  async readFresh(id: string) {
    const records = await this.census.takeOnly(this.withSuccessors(toIds([id])));
    const sessions = await this.describe(records, toIds([id]));
    const session = sessions.find((candidate) => candidate.id === id);
    if (session) this.deleted.delete(id);
    else this.deleted.add(id);
    return session ?? deletedSession(id);
  }

  plan(order: Order, session: Session): Plan {
    if (order.action === 'stop') return stopPlan(this.client, order, session);
    const noteSuccessor = (id: number) => this.successors.set(Number(session.id), id);
    return remedyPlan(this.client, order, session, noteSuccessor);
  }

  private withSuccessors(ids: number[]) {
    return [...ids, ...ids.flatMap((id) => this.successors.get(id) ?? [])];
  }

  private async describe(records: FlowRecord[], shownIds: number[]) {
    await this.reader.fill(records, shownIds);
    return records.map((record) => {
      const successorId = this.successors.get(record.flow.id);
      return toSession(record, (time) => this.server.localTime(time), {
        isShown: shownIds.includes(record.flow.id),
        successorId: records.some(({ flow }) => flow.id === successorId) ? successorId : undefined,
      });
    });
  }
}
