import type { EndingReport } from '@/companion/protocol';
import type { Leftover } from '@/lib/model/action';
import { msg } from '@/lib/model/message';
import { delay, second } from '@/lib/model/time';
import { endBackgroundPlan } from '@/lib/watch/actions/end-background';
import type { Plan } from '@/lib/watch/actions/plan';
import type { PiPlanContext } from './steps';

const lookGapMs = 100;
/** The two clocks may differ by this much. */
const toleranceMs = 2 * second;

/** A process is known by its session and its key. A subagent's id has no space. */
const processId = (sessionId: string, key: string) => `${sessionId} ${key}`;

/** What the companion did about the processes of some sessions, during one plan. */
export class Processes {
  private endings?: [string, EndingReport][];
  private readonly since = Date.now();

  constructor(
    private readonly context: PiPlanContext,
    private readonly sessionIds: string[],
  ) {}

  get leftovers() {
    return (this.endings ?? []).flatMap(([sessionId, { left, likely }]) =>
      [...left, ...likely].map(
        ({ key, command }): Leftover => ({
          kind: 'process',
          id: processId(sessionId, key),
          name: command,
        }),
      ),
    );
  }

  /** Waits until the companion has done. One that ignores TERM takes it a little longer. */
  async read(signal: AbortSignal) {
    const { runs, client } = this.context;
    while (runs.feed.state?.seesProcesses && !signal.aborted) {
      const sessions = (await runs.feed.ask())?.sessions ?? {};
      const endings = this.sessionIds.flatMap((id): [string, EndingReport][] => {
        const { ending } = sessions[id] ?? {};
        const isOurs = ending && client.http.localTime(ending.at) > this.since - toleranceMs;
        return isOurs ? [[id, ending]] : [];
      });
      if (endings.every(([, { isDone }]) => isDone)) {
        this.endings = endings;
        return;
      }
      await delay(lookGapMs);
    }
  }

  /** `mayLinger` if pi itself ends no process of the calls. */
  remarks({ mayLinger }: { mayLinger: boolean }) {
    const { state } = this.context.runs.feed;
    const endings = this.endings?.map(([, ending]) => ending);
    if (!endings) {
      const why = state
        ? !state.seesProcesses && msg('pi_no_process_list')
        : msg('pi_update_companion');
      return mayLinger ? [msg('remark_process'), ...(why ? [why] : [])] : [];
    }
    const ended = endings.reduce((sum, ending) => sum + ending.ended, 0);
    return [
      ended > 0 && (ended === 1 ? msg('pi_ended_process') : msg('pi_ended_processes', ended)),
      endings.some(({ left }) => left.length > 0) &&
        msg(state?.endsProcesses ? 'pi_processes_resist' : 'pi_processes_kept'),
      endings.some(({ likely }) => likely.length > 0) && msg('pi_processes_likely'),
    ].filter((remark) => remark !== false);
  }
}

function endProcessPlan({ runs, stepRecord }: PiPlanContext, sessionId: string, key: string): Plan {
  async function run(signal: AbortSignal) {
    const { sessions } = await runs.feed.command(['end', sessionId, key], signal);
    const { isDone, left } = sessions[sessionId]?.ending ?? {};
    return isDone && left?.length === 0 ? 'ended' : 'left';
  }
  const label = msg('pi_step_end_process');
  return {
    steps: [{ id: 'end', label, deadlineMs: 6 * second, verifyMs: 0, repeatable: true, run }],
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
