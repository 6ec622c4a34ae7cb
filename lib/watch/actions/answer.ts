import { msg } from '@/lib/model/message';
import { type Session, withSubagents } from '@/lib/model/snapshot';
import { second } from '@/lib/model/time';
import { fingerprintOf } from '@/lib/model/views';
import type { Connection } from '../backend';
import type { Plan, PlanContext } from './plan';

const id = 'answer';

/** Answers the very request that the user was shown, once. One that has changed or gone gets nothing. */
export function answerPlan(context: PlanContext, connection: Connection): Plan {
  const { request, stepRecord } = context;
  const { shown, choice = 'deny' } = request.answer ?? {};
  const formIn = ({ actors }: Session) =>
    actors
      .flatMap(withSubagents)
      .flatMap(({ question }) => question?.form ?? [])
      .find((form) => fingerprintOf(form) === shown);
  const form = formIn(context.session);
  const option = typeof choice === 'number' ? form?.options?.[choice] : undefined;
  const fits = form?.options ? option !== undefined : typeof choice === 'string';

  return {
    steps: [
      {
        id,
        label: msg('step_answer'),
        deadlineMs: 10 * second,
        verifyMs: 3 * second,
        async run(signal) {
          if (form) await connection.answer?.(form, choice, signal);
          return 'accepted';
        },
      },
    ],
    spansRuns: true,
    superseded(session) {
      const step = stepRecord(id);
      // If the server turned the answer down and the request is gone, somebody else was first.
      const isGone = step ? step.failure?.status && !formIn(session) : !fits || !formIn(session);
      return isGone ? msg('outcome_request_gone') : undefined;
    },
    reached: (session) => stepRecord(id)?.result === 'accepted' && !formIn(session),
    done: typeof choice === 'number' ? msg('outcome_answered') : msg(`outcome_${choice}`),
    remarks: (outcome) => (outcome === 'superseded' ? [msg('remark_not_answered')] : []),
  };
}
