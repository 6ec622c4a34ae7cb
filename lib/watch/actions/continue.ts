import { msg } from '@/lib/model/message';
import { findActor, type Session } from '@/lib/model/snapshot';
import { second } from '@/lib/model/time';
import type { Connection } from '../backend';
import type { Plan, PlanContext } from './plan';

const id = 'continue';
/** The app may have got the prompt all the same. */
const gatewayStatuses = [502, 504];

interface Sender {
  connection: Connection;
  /** Tells this browser from another. */
  claimant: string;
  /** Whether the last reading still calls for it. */
  isOffered(): boolean;
}

/** Sends one prompt, at most once. */
export function continuePlan({ request, stepRecord }: PlanContext, sender: Sender): Plan {
  const { sessionId, actorId, input: text = '', offerId: key = '', model } = request;
  const { connection, claimant, isOffered } = sender;
  const wasBegunEarlier = stepRecord(id) !== undefined;
  const runs = (session: Session) => findActor(session, actorId)?.phase === 'running';
  const wasRefused = () => {
    const status = stepRecord(id)?.failure?.status;
    return status !== undefined && !gatewayStatuses.includes(status);
  };
  let isClaimed = true;

  return {
    steps: [
      {
        id,
        label: msg('step_continue'),
        // An app may first have to load the session.
        deadlineMs: 20 * second,
        roundTrips: 4,
        verifyMs: 3 * second,
        async applies(signal) {
          isClaimed = (await connection.claim?.({ sessionId, key, claimant }, signal)) ?? true;
          return isClaimed;
        },
        run: async (signal) =>
          (await connection.prompt?.({ sessionId, actorId, text, key, model }, signal)) ??
          'accepted',
      },
    ],
    spansRuns: true,
    superseded(session) {
      const step = stepRecord(id);
      if (!step && !isOffered()) return msg('outcome_superseded');
      const isSecond =
        !isClaimed || step?.result === 'duplicate' || (wasRefused() && runs(session));
      return isSecond ? msg('outcome_continued_already') : undefined;
    },
    reached(session) {
      const step = stepRecord(id);
      // Until the app answers, the run may be another browser's. An ended worker's answer is lost.
      const isAnswerLost = step && (step.failure || wasBegunEarlier);
      return step?.result === 'accepted' || Boolean(isAnswerLost && runs(session));
    },
    done: model ? msg('outcome_continued_with', model.name) : msg('outcome_continued'),
    remarks(outcome, [step]) {
      if (outcome === 'superseded') return step || !isClaimed ? [] : [msg('remark_moved_on')];
      return outcome === 'still-running' && !step?.failure?.status ? [msg('remark_sent_once')] : [];
    },
  };
}
