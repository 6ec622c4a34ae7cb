import * as v from 'valibot';
import { msg } from '@/lib/model/message';
import type { Prompt } from '@/lib/watch/backend';
import { parseResponse } from '@/lib/watch/http/response';
import { assistantIdOf } from '../details';
import type { Client } from './client';
import { explainUnloaded } from './errors';
import { listOf } from './rows';

export const putUserInput = {
  query: 'mutation($flowId: ID!, $input: String!) { putUserInput(flowId: $flowId, input: $input) }',
  privilege: 'flows.edit',
};

const callAssistant = {
  query: `mutation($flowId: ID!, $assistantId: ID!, $input: String!, $useAgents: Boolean!) {
    callAssistant(flowId: $flowId, assistantId: $assistantId, input: $input, useAgents: $useAgents)
  }`,
  privilege: 'assistants.edit',
};

/** Each input sets this anew, so it must be sent back as it is. */
async function usesAgents(client: Client, flowId: string, assistantId: string) {
  const text = `assistants(flowId:${Number(flowId)}){id useAgents}`;
  const field = await client.query([{ alias: 'all', text, privilege: 'assistants.view' }]);
  const schema = listOf(v.object({ id: v.number(), useAgents: v.boolean() }));
  return parseResponse(schema, field('all')).find(({ id }) => `${id}` === assistantId)?.useAgents;
}

export async function sendPrompt(client: Client, prompt: Prompt, signal: AbortSignal) {
  const { sessionId: flowId, actorId, text: input } = prompt;
  const assistantId = assistantIdOf(actorId);
  const useAgents = assistantId && (await usesAgents(client, flowId, assistantId));
  await client
    .mutate(
      assistantId ? callAssistant : putUserInput,
      { flowId, assistantId, input, useAgents },
      signal,
    )
    .catch((error) => Promise.reject(explainUnloaded(error, msg('pentagi_unloaded'))));
}
