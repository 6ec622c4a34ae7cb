import * as v from 'valibot';
import { second } from '@/lib/model/time';
import type { PageRequest, StopRequests } from '@/lib/watch/backend';
import { assistantActorId, automationId } from '../details';

const id = v.pipe(v.union([v.string(), v.number()]), v.transform(Number), v.integer());

function addresseeOf(mutations: RegExp) {
  const schema = v.object({
    query: v.pipe(v.string(), v.regex(mutations)),
    variables: v.object({ flowId: id, assistantId: v.optional(id) }),
  });
  return ({ json }: PageRequest) => {
    const { success, output } = v.safeParse(schema, json);
    if (!success) return undefined;
    const { flowId, assistantId } = output.variables;
    const actorId = assistantId === undefined ? automationId : assistantActorId(assistantId);
    return { sessionId: String(flowId), actorId };
  };
}

export const stopRequests: StopRequests = {
  // Most take milliseconds. This is twice what the server itself allows an assistant.
  graceMs: 10 * second,
  prompted: addresseeOf(/\b(putUserInput|callAssistant)\s*\(/),
  match: addresseeOf(/\b(stopFlow|stopAssistant)\s*\(/),
};
