import type { Session } from '@/lib/model/snapshot';
import type { Connection, Host, Prompt } from '@/lib/watch/backend';
import { Actors } from './actors';
import { Client } from './client';
import { FlowLister, type Listing } from './flow-lister';
import { sendPrompt } from './prompt';
import { Reader } from './reader';
import { remedyPlan } from './remedies';
import { type FlowRecord, isActive, type LocalTime } from './rows';
import { SavedState } from './saved-state';
import { deletedSession, toSession, unreadableFlow } from './session';
import { SetUps } from './set-up';
import { finishPlan, stopPlan } from './stop';
import { stopRequests } from './stop-requests';

/** Ids come from the page, and are written into queries. */
const toIds = (ids: string[]) => ids.filter((id) => /^\d{1,15}$/.test(id)).map(Number);

export class PentagiConnection implements Connection {
  private readonly client: Client;
  private readonly lister: FlowLister;
  private readonly reader: Reader;
  private readonly saved: SavedState;
  private readonly local: LocalTime;
  private readonly setUps: SetUps;
  private readonly actors = new Map<number, Actors>();

  readonly plans: Connection['plans'] = {
    stop: (context) => stopPlan(context, this.client, () => this.setUps.blockerId),
    finish: (context) => finishPlan(context, this.client),
    fresh: (context) => remedyPlan('fresh', context, this.client, this.saved),
    start: (context) => remedyPlan('start', context, this.client, this.saved),
    discard: (context) => remedyPlan('discard', context, this.client, this.saved),
  };

  readonly stopRequests = stopRequests;

  constructor(host: Host) {
    this.client = new Client(host.http);
    this.lister = new FlowLister(this.client);
    this.reader = new Reader(this.client);
    this.saved = new SavedState(host);
    this.local = (time) => host.http.localTime(time);
    this.setUps = new SetUps(this.client, this.local);
  }

  async poll(wanted: string[], shown: string[] = []) {
    const [wantedIds, shownIds] = [toIds(wanted), toIds(shown)];
    const listing = await this.lister.sweep(wantedIds, shownIds);
    const { records, errors } = listing;
    const isNeeded = (record: FlowRecord) => wantedIds.includes(record.flow.id) || isActive(record);
    const others = records.filter((record) => !isNeeded(record));
    await this.reader.fill(others, ['asks']);
    const chosen = records.filter((record) => isNeeded(record) || record.asks?.length);
    for (const record of chosen) record.isShown = shownIds.includes(record.flow.id);

    for (const id of this.actors.keys()) {
      if (!chosen.some(({ flow }) => flow.id === id)) this.actors.delete(id);
    }

    await this.fill(chosen, listing);
    const sessions = chosen.flatMap((record) => {
      const session = this.describe(record, listing);
      return isNeeded(record) || session.actors[0].question ? session : [];
    });
    const unreadable = wantedIds.filter((id) => errors.has(id));
    const deleted = shownIds.filter((id) => this.saved.isDeleted(id));
    return [
      ...sessions,
      ...unreadable.map((id) => unreadableFlow(id, errors.get(id))),
      ...deleted.map((id) => deletedSession(id, this.successorOf(id, listing))),
    ];
  }

  read(id: string) {
    return this.readFlow(id, { isInspected: false });
  }

  inspect(id: string) {
    return this.readFlow(id, { isInspected: true });
  }

  prompt(prompt: Prompt, signal: AbortSignal) {
    return sendPrompt(this.client, prompt, signal);
  }

  version() {
    return this.client.version();
  }

  private async readFlow(sessionId: string, options: Pick<FlowRecord, 'isInspected'>) {
    const [id] = toIds([sessionId]);
    if (id === undefined) throw new Error(`"${sessionId}" is not a flow's id`);
    const listing = await this.lister.list([id]);
    if (listing.errors.has(id)) return unreadableFlow(id, listing.errors.get(id));
    const record = listing.records.find(({ flow }) => flow.id === id);
    if (record) {
      await this.fill([Object.assign(record, options, { isShown: true })], listing);
      return this.describe(record, listing);
    }
    // The app stays on a deleted flow's page, where the receipt must still be seen.
    await this.saved.noteDeleted(id);
    return deletedSession(id, this.successorOf(id, listing));
  }

  private async fill(records: FlowRecord[], listing: Listing) {
    await this.setUps.judge(listing.records);
    await this.reader.fill(records);
  }

  private describe(record: FlowRecord, listing: Listing): Session {
    const { id, title } = record.flow;
    if (record.error) return unreadableFlow(id, record.error, title);
    const actors = this.actors.get(id) ?? new Actors(this.local);
    this.actors.set(id, actors);
    return toSession(record, actors.of(record), this.local, this.successorOf(id, listing));
  }

  private successorOf(id: number, { records }: Listing) {
    const successorId = this.saved.successorOf(id);
    return successorId && records.find(({ flow }) => flow.id === successorId)?.flow.id;
  }
}
