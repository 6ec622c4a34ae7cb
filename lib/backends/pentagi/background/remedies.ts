import * as v from 'valibot';
import type { Plan } from '@/lib/background/actions/plan';
import { parseResponse } from '@/lib/background/http/response';
import type { ActionRequest } from '@/lib/model/action';
import { msg } from '@/lib/model/message';
import type { Session } from '@/lib/model/snapshot';
import { second } from '@/lib/model/time';
import { detailsOf, type FlowDetails, type Remedy } from '../details';
import type { Client } from './client';
import { explainUnloaded } from './refusals';
import { longestSetUpMs } from './set-up';

const createFresh = `mutation($provider: String!, $input: String!) {
  createAssistant(flowId: 0, modelProvider: $provider, input: $input, useAgents: false) {
    flow { id }
  }
}`;
const start =
  'mutation($flowId: ID!, $input: String!) { putUserInput(flowId: $flowId, input: $input) }';
const discard = 'mutation($flowId: ID!) { deleteFlow(flowId: $flowId) }';

const created = v.object({ createAssistant: v.object({ flow: v.object({ id: v.number() }) }) });

interface Recipe {
  run(signal: AbortSignal): Promise<unknown>;
  isDone(details: FlowDetails): boolean;
}

/** What can be done about a flow that never started. The view has had each one confirmed. */
export function remedyPlan(
  client: Client,
  remedy: Remedy,
  { input = '' }: ActionRequest,
  session: Session,
  noteSuccessor: (flowId: number) => void,
): Plan {
  const flowId = session.id;
  const { status, provider, successorId } = detailsOf(session);
  if (status !== 'created') {
    return { steps: [], reached: () => false, remarks: () => [msg('pentagi_has_started')] };
  }

  const recipes: Record<Remedy, Recipe> = {
    fresh: {
      async run(signal) {
        const answer = await client.mutate(createFresh, { provider, input }, signal);
        noteSuccessor(parseResponse(created, answer).createAssistant.flow.id);
      },
      isDone: (details) => details.successorId !== successorId,
    },
    start: {
      run: (signal) => client.mutate(start, { flowId, input }, signal),
      isDone: (details) => details.status !== 'created',
    },
    discard: {
      run: (signal) => client.mutate(discard, { flowId }, signal),
      isDone: (details) => details.status === 'deleted',
    },
  };
  const { run, isDone } = recipes[remedy];
  return {
    steps: [
      {
        id: remedy,
        label: msg(`pentagi_step_${remedy}`),
        // Each waits behind any set-up, and hanging up on one is what leaves a flow never started.
        deadlineMs: longestSetUpMs,
        verifyMs: 3 * second,
        async run(signal) {
          await run(signal).catch((error) => Promise.reject(explainUnloaded(error)));
        },
      },
    ],
    reached: (now) => isDone(detailsOf(now)),
    done: msg(`pentagi_done_${remedy}`),
  };
}
