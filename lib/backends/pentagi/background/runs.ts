import { describeArgs } from '@/lib/model/sanitize';
import type { Totals } from '@/lib/model/totals';
import { TurnReader } from '@/lib/model/turns/reader';
import type { Reply } from '@/lib/model/turns/turn';
import { isDelegation } from './limits';
import { argsOf, type CallRow, type FlowRecord } from './rows';

/** Each call carries a remark for the user, which the model words anew each time. */
function inputOf(call: CallRow) {
  const { message: _remark, ...input } = argsOf(call) ?? { args: call.args };
  return input;
}

/** The model's replies leave no row, so each call stands for one. No text is served as it streams. */
function toTurn(row: CallRow): Reply {
  const { name: tool, status, result: text } = row;
  const isError = status === 'failed' || /^terminal tool '\w+' handled with error/.test(text);
  const result = status === 'finished' || status === 'failed' ? { text, isError } : undefined;
  const id = String(row.id);
  return { kind: 'reply', id, finish: 'calls', calls: [{ id, tool, input: inputOf(row), result }] };
}

/** Follows one run of an actor by its calls, with those of the agents that it delegates to. */
export class Run {
  readonly totals: Totals = {};
  private readonly reader = new TurnReader();
  /** Counted here, since one may be seen only among the open calls. */
  private readonly delegations = new Set<number>();

  /** `startedAt` is by the server's clock. */
  constructor(readonly startedAt: number) {}

  /** Returns its loop. `open` is the call that it is in. */
  follow(record: FlowRecord, isOwn: (call: CallRow) => boolean, open?: CallRow) {
    const { startedAt } = this;
    const { calls, openCalls = [], pages } = record;
    if (!calls) return undefined;
    const isInRun = (call: CallRow) => isOwn(call) && call.created_at >= startedAt;
    const reachesStart = pages.calls?.isWhole || calls.some((it) => it.created_at < startedAt);
    const turns = calls.filter(isInRun).map(toTurn).reverse();
    this.reader.read(reachesStart ? [{ kind: 'prompt', id: 'start' }, ...turns] : turns);
    for (const call of [...calls, ...openCalls]) {
      if (isInRun(call) && isDelegation(call.name)) this.delegations.add(call.id);
    }
    const { loop, totals } = this.reader.running(
      open && !isDelegation(open.name)
        ? [{ id: '', tool: open.name, args: describeArgs(inputOf(open)), startedAt }]
        : [],
    );
    Object.assign(this.totals, { subagents: this.delegations.size, isPartial: totals.isPartial });
    return loop;
  }
}
