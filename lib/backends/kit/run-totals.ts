import { addTotals, asSubagent, type Totals } from '@/lib/model/totals';
import type { TurnReader } from '@/lib/model/turns/reader';

type Find = (subagentId: string) => RunTotals | undefined;

/** Adds to a run's own totals those of its subagents, also once they have ended. Make one a run. */
export class RunTotals {
  /** By subagent, then by when its run began, since one may be asked again. */
  private readonly subagents = new Map<string, Map<number | undefined, Totals>>();

  constructor(private readonly reader: TurnReader) {}

  addSubagent(id: unknown) {
    if (typeof id === 'string' && !this.subagents.has(id)) this.subagents.set(id, new Map());
  }

  /** While `isBlind`, a subagent may end between two polls, with its last steps unseen. */
  sum(find: Find, isBlind: boolean, above: RunTotals[] = []): Totals {
    const own = this.reader.atRest().totals;
    const line = [...above, this];
    const parts = [...this.subagents].map(([id, runs]) => {
      const subagent = find(id);
      const now = subagent && !line.includes(subagent) ? subagent.sum(find, isBlind, line) : {};
      const isEarlier = (now.startedAt ?? Number.POSITIVE_INFINITY) < (own.startedAt ?? 0);
      if (now.steps !== undefined && !isEarlier) runs.set(now.startedAt, now);
      return asSubagent(addTotals(...runs.values(), { isPartial: isBlind || runs.size === 0 }));
    });
    return addTotals(own, { subagents: 0 }, ...parts);
  }
}
