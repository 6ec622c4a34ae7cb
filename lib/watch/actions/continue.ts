import { msg } from '@/lib/model/message';
import { findActor } from '@/lib/model/snapshot';
import { second } from '@/lib/model/time';
import type { Connection } from '../backend';
import type { Plan, PlanContext } from './plan';

const id = 'continue';

/** Sends one prompt, at most once. `isOffered` says that the fresh reading still calls for it. */
export function continuePlan(
  { request, stepRecord }: PlanContext,
  connection: Connection,
  isOffered: boolean,
): Plan {
  const { sessionId, actorId, input: text = '' } = request;
  const wasAccepted = () => stepRecord(id)?.result === 'accepted';
  return {
    steps: [
      {
        id,
        label: msg('step_continue'),
        // An app may first have to load the session.
        deadlineMs: 20 * second,
        roundTrips: 4,
        verifyMs: 3 * second,
        applies: () => isOffered,
        async run(signal) {
          await connection.prompt?.({ sessionId, actorId, text }, signal);
          return 'accepted';
        },
      },
    ],
    spansRuns: true,
    reached: (session) =>
      wasAccepted() ||
      (stepRecord(id) !== undefined && findActor(session, actorId)?.phase === 'running'),
    done: msg('outcome_continued'),
    remarks(outcome, [step]) {
      if (outcome !== 'still-running') return [];
      if (!step) return [msg('remark_moved_on')];
      return step.failure?.status ? [] : [msg('remark_sent_once')];
    },
  };
}
