import * as v from 'valibot';
import { msg } from '@/lib/model/message';
import type { Json } from '@/lib/model/snapshot';
import { second } from '@/lib/model/time';
import type { Plan, PlanContext } from '@/lib/watch/actions/plan';
import { parseResponse } from '@/lib/watch/http/response';
import { detailsOf, type FlowDetails, type Remedy } from '../details';
import type { Client } from './client';
import { explainUnloaded } from './errors';
import { putUserInput } from './prompt';
import type { SavedState } from './saved-state';
import { longestSetUpMs } from './set-up';

const createFresh = {
  query: `mutation($provider: String!, $input: String!) {
    createAssistant(flowId: 0, modelProvider: $provider, input: $input, useAgents: false) {
      flow { id }
    }
  }`,
  privilege: 'flows.create, assistants.create',
};
const discard = {
  query: 'mutation($flowId: ID!) { deleteFlow(flowId: $flowId) }',
  privilege: 'flows.delete',
};

const created = v.object({ createAssistant: v.object({ flow: v.object({ id: v.number() }) }) });

interface Recipe {
  run(signal: AbortSignal): Promise<Json>;
  isDone(details: Partial<FlowDetails>): boolean;
}

/** What can be done about a flow that never started. The view has had each one confirmed. */
export function remedyPlan(
  remedy: Remedy,
  { request: { input = '' }, session, stepRecord }: PlanContext,
  client: Client,
  saved: SavedState,
): Plan {
  const flowId = session.id;
  const { status, provider } = detailsOf(session);
  // After a restart of the worker, the change may be this very plan's.
  if (status !== 'created' && !stepRecord(remedy)) {
    return { steps: [], reached: () => false, remarks: () => [msg('pentagi_has_started')] };
  }

  const recipes: Record<Remedy, Recipe> = {
    fresh: {
      async run(signal) {
        const response = await client.mutate(createFresh, { provider, input }, signal);
        const { id } = parseResponse(created, response).createAssistant.flow;
        await saved.noteSuccessor(Number(flowId), id);
        return id;
      },
      isDone: (details) => details.successorId !== undefined,
    },
    start: {
      run: (signal) =>
        client.mutate(putUserInput, { flowId, input }, signal).then(
          () => 'accepted',
          (error) => Promise.reject(explainUnloaded(error, msg('pentagi_cannot_start'))),
        ),
      isDone: (details) => details.status !== 'created',
    },
    discard: {
      run: (signal) => client.mutate(discard, { flowId }, signal).then(() => 'accepted'),
      isDone: (details) => details.status === 'deleted',
    },
  };
  const { run, isDone } = recipes[remedy];
  return {
    steps: [
      {
        id: remedy,
        label: msg(`pentagi_step_${remedy}`),
        // Before v2.2 each waits behind any set-up, and hanging up on one leaves it never started.
        deadlineMs: longestSetUpMs,
        verifyMs: 3 * second,
        run,
      },
    ],
    reached: (now) => isDone(detailsOf(now)),
    remarks(outcome) {
      const record = stepRecord('fresh');
      const isResponseLost = record && !record.result && !record.failure?.text;
      return outcome !== 'settled' && isResponseLost ? [msg('pentagi_fresh_unknown')] : [];
    },
    done: msg(`pentagi_done_${remedy}`),
  };
}
