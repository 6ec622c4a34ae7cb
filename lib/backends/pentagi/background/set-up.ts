import { ServerError } from '@/lib/model/failure';
import { minute, second } from '@/lib/model/time';
import { logFailure } from '@/lib/platform/log';
import type { Client } from './client';
import type { FlowRecord, LocalTime, SetUp } from './rows';

/** Once its container runs, a flow leaves `created` as soon as its files are copied in. */
const lastStepMs = 15 * second;
/** A first pull of the image has no limit; past this, a failed set-up is likelier. */
export const longestSetUpMs = 30 * minute;

const hasContainer = ({ flow }: FlowRecord) => flow.terminals.some((t) => t.connected);

/** Tells the flows that will stay `created` from those that are being set up. */
export class SetUps {
  /** The flow whose set-up every change waits for, as of the last listing. */
  blockerId?: number;
  /** For each flow in `created`, when its container was first seen running. */
  private containerSince = new Map<number, number | undefined>();
  private isOneAtATime?: boolean;

  constructor(
    private readonly client: Client,
    private readonly local: LocalTime,
  ) {}

  /** Takes all the flows of a listing, and sets `setUp` on those in `created`. */
  async judge(records: FlowRecord[]) {
    const created = records.filter(({ flow }) => flow.status === 'created');
    // The server may have been upgraded since the last set-up.
    if (created.some(({ flow }) => !this.containerSince.has(flow.id))) {
      this.isOneAtATime = undefined;
    }
    if (created.length > 0) this.isOneAtATime ??= await this.probe();

    this.containerSince = new Map(created.map((it) => [it.flow.id, this.containerSinceOf(it)]));
    const newestId = Math.max(...records.map(({ flow }) => flow.id));
    for (const record of created) record.setUp = this.setUpOf(record, record.flow.id < newestId);
    const underWay = created.find(({ setUp }) => setUp?.state === 'under-way');
    this.blockerId = this.isOneAtATime ? underWay?.flow.id : undefined;
  }

  /** No row dates a container's start: the flow's is last written before the image is pulled. */
  private containerSinceOf(record: FlowRecord) {
    const { id, updatedAt } = record.flow;
    if (!hasContainer(record)) return undefined;
    const changedAt = this.local(updatedAt);
    const isLongOver = !this.containerSince.has(id) && Date.now() - changedAt > longestSetUpMs;
    return this.containerSince.get(id) ?? (isLongOver ? changedAt : Date.now());
  }

  private setUpOf({ flow }: FlowRecord, isOvertaken: boolean): SetUp {
    const containerSince = this.containerSince.get(flow.id);
    const movedAt = containerSince ?? this.local(flow.updatedAt);
    const stillMs = Date.now() - movedAt;
    const isLastStep = containerSince !== undefined;
    const isOver = (this.isOneAtATime && isOvertaken) || (isLastStep && stillMs > longestSetUpMs);
    const seemsOver = stillMs > (isLastStep ? lastStepMs : longestSetUpMs);
    const state = isOver ? 'over' : seemsOver ? 'probably-over' : 'under-way';
    // From v2.2 on, a flow whose set-up was cut off is never held in memory, and takes no input.
    return { state, movedAt, isStartable: isLastStep && this.isOneAtATime !== false };
  }

  /**
   * Before v2.2, one lock is held throughout each set-up. Those releases alone also pass on their
   * database's words for an unknown flow, which unlike the version any user can read.
   */
  private async probe() {
    const text = 'assistants(flowId:0){id}';
    try {
      (await this.client.query([{ alias: 'none', text, privilege: 'assistants.view' }]))('none');
    } catch (error) {
      const words = error instanceof ServerError && error.body;
      if (words === 'sql: no rows in result set') return true;
      if (words !== 'not found') return void logFailure('optional read', error);
    }
    return false;
  }
}
