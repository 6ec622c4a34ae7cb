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
  const { sessionId, actorId, input: text = '', offerId: key = '' } = request;
  const wasBegunEarlier = stepRecord(id) !== undefined;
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
        run: async (signal) =>
          (await connection.prompt?.({ sessionId, actorId, text, key }, signal)) ?? 'accepted',
      },
    ],
    spansRuns: true,
    reached(session) {
      const step = stepRecord(id);
      if (!step || step.result) return step !== undefined;
      // Until the app answers, the run may be another browser's. An ended worker's answer is lost.
      const awaitsAnswer = connection.sendsOnce && !wasBegunEarlier && !step.failure;
      return !awaitsAnswer && findActor(session, actorId)?.phase === 'running';
    },
    get done() {
      const isDuplicate = stepRecord(id)?.result === 'duplicate';
      return msg(isDuplicate ? 'outcome_continued_already' : 'outcome_continued');
    },
    remarks(outcome, [step]) {
      if (outcome !== 'still-running') return [];
      if (!step) return [msg('remark_moved_on')];
      return step.failure?.status ? [] : [msg('remark_sent_once')];
    },
  };
}
