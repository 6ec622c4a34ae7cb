import { msg } from '@/lib/model/message';
import { findActor } from '@/lib/model/snapshot';
import { delay, second } from '@/lib/model/time';
import type { Plan, PlanContext } from './plan';

/** An app tells a session of the end of its background work within this time, if it does at all. */
const wakeMs = second;
const lookGapMs = 40;

interface Levers {
  end(signal: AbortSignal): Promise<void>;
  /** As of the last reading. */
  haveEnded(): boolean;
  stopParent(signal: AbortSignal): Promise<void>;
}

/** Stop them: ends a stopped run's background work, and any run that the news of that begins. */
export function endBackgroundPlan(context: PlanContext, levers: Levers): Plan {
  const { request, actor, reread, wasPrompted, stepRecord } = context;
  const mayStopParent = () => actor.phase !== 'running' && !wasPrompted();

  async function run(signal: AbortSignal) {
    await levers.end(signal);
    for (let calmSince = Date.now(); Date.now() - calmSince < wakeMs; await delay(lookGapMs)) {
      signal.throwIfAborted();
      const parent = findActor(await reread(), request.actorId);
      const wasWoken = parent?.phase === 'running' && !parent.wasPrompted && mayStopParent();
      if (wasWoken) await levers.stopParent(signal);
      if (wasWoken || !levers.haveEnded()) calmSince = Date.now();
    }
    return 'ended';
  }

  const label = msg('step_end_background');
  return {
    steps: [
      {
        id: 'end',
        label,
        deadlineMs: 8 * second,
        roundTrips: 12,
        verifyMs: 0,
        repeatable: true,
        run,
      },
    ],
    spansRuns: true,
    reached: () => stepRecord('end')?.result === 'ended',
    done: msg('outcome_background_stopped'),
  };
}
