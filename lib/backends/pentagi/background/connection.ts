import type { PlanContext } from '@/lib/background/actions/plan';
import type { Connection } from '@/lib/background/backend';
import type { HttpClient } from '@/lib/background/http/http-client';
import type { Remedy } from '../details';
import { Client } from './client';
import { FlowLister } from './flow-lister';
import { Reader } from './reader';
import { remedyPlan } from './remedies';
import type { FlowRecord } from './rows';
import { deletedSession, toSession } from './session';
import { stopPlan } from './stop';
import { stopRequests } from './stop-requests';

/** Ids come from the page, and are written into queries. */
const toIds = (ids: string[]) => ids.filter((id) => /^\d{1,15}$/.test(id)).map(Number);

export class PentagiConnection implements Connection {
  private readonly client: Client;
  private readonly flows: FlowLister;
  private readonly reader: Reader;
  /** For each never-started flow, the one that was made in its place. */
  private readonly successors = new Map<number, number>();

  /** A flow that asks is `waiting`, like any idle one, so a census alone would lose it. */
  private asking: string[] = [];
  /** The app stays on a deleted flow's page, where the receipt must still be seen. */
  private readonly deleted = new Set<string>();

  readonly plans: Connection['plans'] = {
    stop: ({ request, session }) => stopPlan(this.client, request, session),
    fresh: (context) => this.remedyPlan('fresh', context),
    start: (context) => this.remedyPlan('start', context),
    discard: (context) => this.remedyPlan('discard', context),
  };

  readonly stopRequests = stopRequests;

  constructor(private readonly http: HttpClient) {
    this.client = new Client(http);
    this.flows = new FlowLister(this.client);
    this.reader = new Reader(this.client);
  }

  async poll(wanted: string[], shown: string[] = []) {
    const records = await this.flows.take(this.withSuccessors(toIds([...wanted, ...this.asking])));
    const sessions = await this.describe(records, toIds(shown));
    this.asking = sessions.filter(({ actors }) => actors[0].question).map(({ id }) => id);
    return [...sessions, ...shown.filter((id) => this.deleted.has(id)).map(deletedSession)];
  }

  async read(id: string) {
    const records = await this.flows.takeOnly(this.withSuccessors(toIds([id])));
    const sessions = await this.describe(records, toIds([id]));
    const session = sessions.find((candidate) => candidate.id === id);
    if (session) this.deleted.delete(id);
    else this.deleted.add(id);
    return session ?? deletedSession(id);
  }

  private remedyPlan(remedy: Remedy, { request, session }: PlanContext) {
    const noteSuccessor = (id: number) => this.successors.set(Number(session.id), id);
    return remedyPlan(this.client, remedy, request, session, noteSuccessor);
  }

  private withSuccessors(ids: number[]) {
    return [...ids, ...ids.flatMap((id) => this.successors.get(id) ?? [])];
  }

  private async describe(records: FlowRecord[], shownIds: number[]) {
    await this.reader.fill(records, shownIds);
    return records.map((record) => {
      const successorId = this.successors.get(record.flow.id);
      return toSession(record, (time) => this.http.localTime(time), {
        isShown: shownIds.includes(record.flow.id),
        successorId: records.some(({ flow }) => flow.id === successorId) ? successorId : undefined,
      });
    });
  }
}
