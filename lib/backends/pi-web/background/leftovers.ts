import type { EndingReport, LeftProcess } from '@/companion/reports';
import type { Leftover } from '@/lib/model/action';
import { clip, msg } from '@/lib/model/message';
import { line } from '@/lib/model/sanitize';
import type { LastStop } from '@/lib/model/snapshot';
import { delay, second } from '@/lib/model/time';
import { endBackgroundPlan } from '@/lib/watch/actions/end-background';
import type { Plan } from '@/lib/watch/actions/plan';
import type { HttpClient } from '@/lib/watch/http/http-client';
import type { PiPlanContext } from './steps';

const lookGapMs = 100;
/** The two clocks may differ by this much. */
const toleranceMs = 2 * second;

const whyLeft = {
  detached: 'pi_processes_detached',
  likely: 'pi_processes_likely',
  kept: 'pi_processes_kept',
  resists: 'pi_processes_resist',
} as const satisfies Record<LeftProcess['why'], MessageKey>;

/** A process is known by its session and its key. A subagent's id has no space. */
const leftoversOf = (sessionId: string, { left }: EndingReport) =>
  left.map(
    ({ key, command }): Leftover => ({
      kind: 'process',
      id: `${sessionId} ${key}`,
      name: line(command, 200),
    }),
  );

function remarksOn(endings: EndingReport[]) {
  const ended = endings.flatMap((ending) => ending.ended);
  // A program's folder would take up the room of its arguments.
  const names = [...new Set(ended.map((command) => line(command.replace(/^\S*\//, ''), 60)))];
  const list = clip(names.join('; '), 200);
  const reasons = new Set(endings.flatMap(({ left }) => left.map(({ why }) => why)));
  return [
    ended.length === 1 && msg('pi_ended_one', list),
    ended.length > 1 && msg('pi_ended_several', ended.length, list),
    endings.some(({ mayHaveGoneOn }) => mayHaveGoneOn) && msg('pi_batch_went_on'),
    ...[...reasons].map((why) => msg(whyLeft[why])),
    endings.some(({ hasFailed }) => hasFailed) && msg('pi_process_list_failed'),
  ].filter((remark) => remark !== false);
}

/** For a stop that no receipt has told of, such as pi-web's own. */
export function lastStopOf(
  sessionId: string,
  ending: EndingReport | undefined,
  http: Pick<HttpClient, 'localTime'>,
): LastStop | undefined {
  const remarks = ending?.isDone ? remarksOn([ending]) : [];
  if (!ending || remarks.length === 0) return undefined;
  const leftovers = leftoversOf(sessionId, ending);
  return { id: `${sessionId} ${ending.at}`, at: http.localTime(ending.at), remarks, leftovers };
}

/** What the companion did about the processes of some sessions, during one plan. */
export class Processes {
  private endings?: Map<string, EndingReport>;
  private readonly since = Date.now();

  constructor(
    private readonly context: PiPlanContext,
    private readonly sessionIds: string[],
  ) {}

  get leftovers() {
    return [...(this.endings ?? [])].flatMap(([id, ending]) => leftoversOf(id, ending));
  }

  /** Takes the companion's account for the receipt, so that the snapshot no longer gives it. */
  async read(signal: AbortSignal) {
    const { runs, reread } = this.context;
    this.endings = await this.awaitEndings(signal);
    if (!this.endings || remarksOn([...this.endings.values()]).length === 0) return;
    await runs.feed.command(['told', ...this.endings.keys()], signal);
    await reread();
  }

  /** `mayLinger` if pi itself ends no process of the calls. */
  remarks({ mayLinger }: { mayLinger: boolean }) {
    if (this.endings) return remarksOn([...this.endings.values()]);
    const isBlind = this.context.runs.feed.state?.seesProcesses === false;
    return mayLinger
      ? [msg('remark_process'), ...(isBlind ? [msg('pi_no_process_list')] : [])]
      : [];
  }

  /** A process that ignores TERM takes the companion a little longer. */
  private async awaitEndings(signal: AbortSignal) {
    const { runs, client } = this.context;
    while (runs.feed.state?.seesProcesses && !signal.aborted) {
      const sessions = (await runs.feed.ask())?.sessions ?? {};
      const endings = this.sessionIds.flatMap((id): [string, EndingReport][] => {
        const { ending } = sessions[id] ?? {};
        const isOurs = ending && client.http.localTime(ending.at) > this.since - toleranceMs;
        return isOurs ? [[id, ending]] : [];
      });
      if (endings.every(([, { isDone }]) => isDone)) return new Map(endings);
      await delay(lookGapMs);
    }
    return undefined;
  }
}

function endProcessPlan({ runs, stepRecord }: PiPlanContext, sessionId: string, key: string): Plan {
  // The companion answers once it has seen that the process is gone, which may take it 11 s.
  async function run(signal: AbortSignal) {
    await runs.feed.command(['end', sessionId, key], signal);
    return 'ended';
  }
  const label = msg('pi_step_end_process');
  return {
    steps: [{ id: 'end', label, deadlineMs: 15 * second, verifyMs: 0, repeatable: true, run }],
    spansRuns: true,
    reached: () => stepRecord('end')?.result === 'ended',
    remarks: (outcome) => (outcome === 'still-running' ? [msg('pi_processes_resist')] : []),
    done: msg('pi_done_end_process'),
  };
}

export function endPlan(context: PiPlanContext): Plan {
  const { request, client, runs } = context;
  const { sessionId, targets = [] } = request;
  const [ownerId, key] = targets[0]?.split(' ') ?? [];
  if (ownerId && key) return endProcessPlan(context, ownerId, key);

  return endBackgroundPlan(context, {
    async end(signal) {
      // The companion then keeps the news of their end from starting the parent.
      if (runs.feed.state) await runs.feed.command(['hush', sessionId], signal);
      for (const id of targets.filter((id) => runs.get(id))) await client.abortSubagent(id, signal);
    },
    haveEnded: () => targets.every((id) => !runs.get(id)),
    stopParent: (signal) => client.command(sessionId, { type: 'abort' }, signal),
  });
}
